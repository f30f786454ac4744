package loadbalancer

// GroupCount is how many groups ServedGroups returns once a load balancer of ours is complete.
func (d Desired) GroupCount() int {
	if d.classic() {
		return 1
	}
	return len(d.ports)
}
