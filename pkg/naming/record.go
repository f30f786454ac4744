package naming

// The tags in which a security group records what its cluster has besides the network and the endpoint's load balancer.
// They are one text, cut in two: a group with the most tags that a spec may ask for has room for no more.
const (
	RecordTag          = Prefix + "/record"
	RecordContinuedTag = Prefix + "/record-continued"
)
