package v1beta2

// Conditions that every reconciled kind carries.
const (
	// ReadyCondition sums up the conditions that the object cannot work without.
	ReadyCondition = "Ready"
	// PausedCondition is true while the object or its Cluster is paused.
	PausedCondition = "Paused"
	// SpecSupportedCondition is false when a stored spec has a value that Ballast cannot act on.
	SpecSupportedCondition = "SpecSupported"
	// PrincipalUsageAllowedCondition is true when the namespace may use the identity.
	PrincipalUsageAllowedCondition = "PrincipalUsageAllowed"
	// PrincipalCredentialRetrievedCondition is true when the identity yielded credentials.
	PrincipalCredentialRetrievedCondition = "PrincipalCredentialRetrieved"
)

// Conditions that an AWSCluster needs to be Ready.
const (
	VpcReadyCondition                   = "VpcReady"
	SubnetsReadyCondition               = "SubnetsReady"
	InternetGatewayReadyCondition       = "InternetGatewayReady"
	NatGatewaysReadyCondition           = "NatGatewaysReady"
	RouteTablesReadyCondition           = "RouteTablesReady"
	ClusterSecurityGroupsReadyCondition = "ClusterSecurityGroupsReady"
	LoadBalancerReadyCondition          = "LoadBalancerReady"
)

// SecondaryLoadBalancerReadyCondition reports the secondary load balancer. Ready does not wait for it.
const SecondaryLoadBalancerReadyCondition = "SecondaryLoadBalancerReady"

// StandbyLoadBalancerReadyCondition reports the load balancer that serves beside the endpoint's while the endpoint is
// migrated. Ready does not wait for it.
const StandbyLoadBalancerReadyCondition = "StandbyLoadBalancerReady"

// DNSReadyCondition is true when the name of controlPlaneDNS is ours and leads to the load balancer. Ready waits for it
// only if that name is the endpoint.
const DNSReadyCondition = "DNSReady"

// InstanceReadyCondition is true while an AWSMachine's instance runs. The machine needs it to be Ready.
const InstanceReadyCondition = "InstanceReady"

// Conditions of add-ons. They never keep an object from being Ready.
const (
	// TagsReadyCondition is true when every owned resource has the tags that the spec asks for.
	TagsReadyCondition = "TagsReady"
	// SecondaryCidrsReadyCondition is true when the VPC has the spec's secondary CIDR blocks.
	SecondaryCidrsReadyCondition = "SecondaryCidrsReady"
	// SharedSubnetsTaggedCondition is true when the user's own subnets carry the cluster's marker.
	SharedSubnetsTaggedCondition = "SharedSubnetsTagged"
	// LeftoversRemovedCondition is true when no resource of ours is left that the spec no longer needs.
	LeftoversRemovedCondition = "LeftoversRemoved"
	// IngressRulesEnforcedCondition is false when AWS admits other traffic than the spec's rules describe.
	IngressRulesEnforcedCondition = "IngressRulesEnforced"
	// BastionHostReadyCondition is true when the bastion runs, or is not asked for and gone.
	BastionHostReadyCondition = "BastionHostReady"
	// TargetsRegisteredCondition is true when every running control-plane machine is a target.
	TargetsRegisteredCondition = "TargetsRegistered"
	// TargetsDrainedCondition is true when no target is left that should have gone.
	TargetsDrainedCondition = "TargetsDrained"
	// WorkerTargetsReadyCondition is true when the target groups that machines and pools name have exactly those that run.
	WorkerTargetsReadyCondition = "WorkerTargetsReady"
	// EgressOnlyInternetGatewayReadyCondition is true when a VPC with IPv6 has that gateway. Routes to it wait for it.
	EgressOnlyInternetGatewayReadyCondition = "EgressOnlyInternetGatewayReady"
	// CarrierGatewayReadyCondition is the same for a VPC with a public subnet in a Wavelength Zone.
	CarrierGatewayReadyCondition = "CarrierGatewayReady"
	// ELBAttachedCondition is true while a machine is in all the target groups that it belongs in.
	ELBAttachedCondition = "ELBAttached"
	// SecurityGroupsReadyCondition is true when an instance has the security groups that the spec asks for.
	SecurityGroupsReadyCondition = "SecurityGroupsReady"
	// InstanceOptionsReadyCondition is true when an instance has the metadata and DNS options that the spec states.
	InstanceOptionsReadyCondition = "InstanceOptionsReady"
	// NodeJoinedCondition appears when a Machine is late in getting a Node, and says how far the boot got.
	NodeJoinedCondition = "NodeJoined"
)

// Reasons of conditions. When an AWS call fails, the reason is AWS's error code instead.
const (
	// ReadyReason goes with a true condition.
	ReadyReason = "Ready"
	// WaitingReason means that AWS or another step has to finish first.
	WaitingReason = "Waiting"
	// DeletingReason means that the object is being deleted.
	DeletingReason = "Deleting"
	// DeletedReason means that this part of a deleted object is gone.
	DeletedReason = "Deleted"
	// RequestFailedReason means that a request got no answer with an error code.
	RequestFailedReason = "RequestFailed"
	// InvalidSpecReason means that the spec has to be corrected.
	InvalidSpecReason = "InvalidSpec"
	// UnsupportedFieldReason is reported by the first release only, for a field that it did not act on.
	UnsupportedFieldReason = "UnsupportedField"
	// NotFoundReason means that something the spec names does not exist.
	NotFoundReason = "NotFound"
	// MismatchReason means that an existing resource differs from the spec in a way that AWS cannot change.
	MismatchReason = "Mismatch"
	// ConflictReason means that someone else's resource has a name, port or range that the cluster needs.
	ConflictReason = "Conflict"
	// InUseReason means that someone else's resource keeps one of ours from being deleted.
	InUseReason = "InUse"
	// FailedReason means that AWS reports the resource as failed.
	FailedReason = "Failed"
	// EndpointLostReason means that the load balancer behind the published endpoint is gone.
	EndpointLostReason = "EndpointLost"
	// UnsafeChangeReason means that an edit is blocked because it would cut off the API server.
	UnsafeChangeReason = "UnsafeChange"
	// OpenToAllReason means that more addresses reach the load balancer than its ingressRules allow.
	OpenToAllReason = "OpenToAll"
	// ImageNotFoundReason means that no image has the id, or matches the lookup.
	ImageNotFoundReason = "ImageNotFound"
	// InstanceNotFoundReason means that the instance of the provider id is gone. No other is launched for it.
	InstanceNotFoundReason = "InstanceNotFound"
	// InstanceTerminatedReason means that the instance was terminated or reclaimed. No other is launched for it.
	InstanceTerminatedReason = "InstanceTerminated"
	// InstanceStoppedReason means that someone has stopped the instance.
	InstanceStoppedReason = "InstanceStopped"
	// NotJoinedReason means that the instance runs, and its Machine has no Node.
	NotJoinedReason = "NotJoined"
	// NotOwnedReason means that a resource lacks the cluster's tags, and so is never changed or deleted.
	NotOwnedReason = "NotOwned"
	// DrainingReason means that a machine is leaving the load balancer.
	DrainingReason = "Draining"
	// NotReferencedReason means that the object's owner names another object, so this one is idle.
	NotReferencedReason = "NotReferenced"
	// WrongAccountReason means that the credentials do not lead to the account that the cluster is in.
	WrongAccountReason = "WrongAccount"
	// NamespaceNotAllowedReason means that the identity's allowedNamespaces leave this namespace out.
	NamespaceNotAllowedReason = "NamespaceNotAllowed"
)

// Conditions and reasons of bootstrap data and its bucket.
const (
	// BootstrapDataReadyCondition is true once a machine's data is where its instance will read it.
	BootstrapDataReadyCondition = "BootstrapDataReady"
	// BootstrapDataRemovedCondition is true once AWS no longer stores a machine's data. It is an add-on.
	BootstrapDataRemovedCondition = "BootstrapDataRemoved"
	// S3BucketCreatedCondition is true when the cluster's bucket exists and has its policy. It is an add-on.
	S3BucketCreatedCondition = "S3BucketCreated"
	// VpcEndpointsReadyCondition is true when the subnets reach S3 through a gateway endpoint. It is an add-on.
	VpcEndpointsReadyCondition = "VpcEndpointsReadyCondition"
	// InvalidBootstrapDataReason means that the bootstrap Secret is empty or in an unknown format.
	InvalidBootstrapDataReason = "InvalidBootstrapData"
	// BootstrapDataTooLargeReason means that the data does not fit its route.
	BootstrapDataTooLargeReason = "BootstrapDataTooLarge"
	// LeftBehindReason means that something that is no longer needed may still be in AWS.
	LeftBehindReason = "LeftBehind"
)

// Conditions of an AWSMachinePool. It needs the first two to be Ready.
const (
	// LaunchTemplateReadyCondition is true when the launch template's latest version is as the spec asks.
	LaunchTemplateReadyCondition = "LaunchTemplateReady"
	// ASGReadyCondition is true when the Auto Scaling group exists and has the spec's settings.
	ASGReadyCondition = "ASGReady"
	// LifecycleHookReadyCondition is true when the group has the spec's hooks, and the one for draining.
	LifecycleHookReadyCondition = "LifecycleHookReady"
	// InstancesReadyCondition is true when the group has as many instances in service as it should, and no others.
	InstancesReadyCondition = "InstancesReady"
	// InstancesUpToDateCondition is true when no instance dates from before the last real change.
	InstancesUpToDateCondition = "InstancesUpToDate"
	// OutdatedReason means that instances date from before a change, and no refresh will replace them.
	OutdatedReason = "Outdated"
)

// The condition and the reasons of a cluster that has ObserveOnlyAnnotation.
const (
	// ObserveOnlyCondition is on the AWSCluster, its machines and its pools for that long, and says what would change in AWS.
	ObserveOnlyCondition = "ObserveOnly"
	// ChangesPendingReason means that Ballast would write to AWS.
	ChangesPendingReason = "ChangesPending"
	// NoChangesReason means that it would not.
	NoChangesReason = "NoChanges"
	// ChangesUnknownReason means that it has found nothing to change, but could not read or plan everything.
	ChangesUnknownReason = "ChangesUnknown"
	// ObserveOnlyReason means that another condition is false until the annotation is removed.
	ObserveOnlyReason = "ObserveOnly"
)

// DeletionAllowedCondition is on a deleted object whose resources are kept, and is then false. Its reason is InUse for an
// AWSCluster whose Cluster lives on, or DeletionProtected.
const DeletionAllowedCondition = "DeletionAllowed"

// DeletionProtectedReason means that the cluster has DeletionProtectionAnnotation.
const DeletionProtectedReason = "DeletionProtected"

// EndpointReachableCondition says whether a new connection from the management cluster gets an answer from the cluster's API. It is
// on a running AWSCluster that has been unreachable, or whose API admits only listed sources. Ready does not wait for it.
const EndpointReachableCondition = "EndpointReachable"

// UnreachableReason means that connections from the management cluster fail.
const UnreachableReason = "Unreachable"

// NoInterruptionScheduledCondition is on an AWSMachine and its Machine once AWS has announced the end of the instance, and is then
// false. It needs the gate InterruptionNotices. Ready does not wait for it.
const NoInterruptionScheduledCondition = "NoInterruptionScheduled"

// The reasons why an instance is about to end.
const (
	// SpotInterruptionReason means that AWS takes the spot instance back within two minutes.
	SpotInterruptionReason = "SpotInterruption"
	// ScheduledRetirementReason means that AWS has set a date on which it stops or terminates the instance.
	ScheduledRetirementReason = "ScheduledRetirement"
)
