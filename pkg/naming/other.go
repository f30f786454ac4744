package naming

// Other describes the cluster that a resource's tags name, if that is not this one.
func (o Owner) Other(tags Tags) (description string, found bool) {
	other, owned := OwnerOf(tags)
	switch {
	case !owned || o.Owns(tags):
		return "", false
	case other.Namespace != "":
		return "cluster " + other.String(), true
	case other.Cluster == o.Cluster:
		return "cluster " + other.Cluster + " of another namespace", true
	default:
		return "cluster " + other.Cluster, true
	}
}
