package v1beta2

// DefaultDNSTTLSeconds is what an unset ttl means. It is never written to the spec.
const DefaultDNSTTLSeconds int32 = 30

// ControlPlaneDNS is a name of your own for the API servers, in a Route 53 hosted zone.
type ControlPlaneDNS struct {
	// hostedZoneID is the zone's id, such as Z0123456789ABCDEFGHIJ. A /hostedzone/ prefix is accepted. The zone may be
	// public or private.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	HostedZoneID string `json:"hostedZoneID"`

	// name is the full name, such as api.prod.example.com. Case and a trailing dot do not matter. It cannot be changed
	// or removed once it is the cluster's endpoint.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=254
	Name string `json:"name"`

	// ttl is how many seconds clients may keep the machines' addresses, 30 by default. A machine that leaves is kept
	// that long. It needs loadBalancerType disabled: an alias has its load balancer's TTL.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=300
	TTL int32 `json:"ttl,omitempty"`

	// identityRef chooses the credentials for a zone in another account. The default is the cluster's identity.
	// +optional
	IdentityRef *IdentityReference `json:"identityRef,omitempty"`
}
