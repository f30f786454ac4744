package validation

import infrav1 "example.com/ballast/v3/api/v1beta2"

// duplicateKeys finds repeated keys in the lists that server-side apply merges by key. The schema refuses them before
// the validating webhook runs, but without saying what to write, so the mutating webhook calls this too.
func duplicateKeys(spec *infrav1.AWSClusterSpec, path location) {
	ids := map[string]bool{}
	for i, subnet := range spec.Network.Subnets {
		if subnet.ID != "" && ids[subnet.ID] {
			networkIn(path).Child("subnets").Index(i).Child("id").invalid(subnet.ID,
				"duplicate of another subnet's id; remove one, or write a different id")
		}
		ids[subnet.ID] = true
	}
	duplicatePorts(spec.ControlPlaneLoadBalancer, primaryIn(path))
	duplicatePorts(spec.SecondaryControlPlaneLoadBalancer, secondaryIn(path))
}

func duplicatePorts(lb *infrav1.LoadBalancerSpec, path location) {
	if lb != nil {
		ports := map[int32]bool{}
		for i, listener := range lb.AdditionalListeners {
			if ports[listener.Port] {
				path.Child("additionalListeners").Index(i).Child("port").invalid(
					listener.Port, "duplicate of another listener's port; remove one, or write a different port")
			}
			ports[listener.Port] = true
		}
	}
}
