package v1beta2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterFinalizer keeps an AWSCluster until its AWS resources are gone.
const ClusterFinalizer = "awscluster.infrastructure.cluster.x-k8s.io"

// AWSCluster is the AWS infrastructure of one cluster: its network, its security groups and the load balancer in
// front of its API servers.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:resource:path=awsclusters,scope=Namespaced,categories=cluster-api,shortName=awsc
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1beta2"
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.metadata.labels.cluster\.x-k8s\.io/cluster-name`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Targets",type=string,JSONPath=`.status.controlPlaneTargets.summary`
// +kubebuilder:printcolumn:name="VPC",type=string,JSONPath=`.spec.network.vpc.id`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.spec.controlPlaneEndpoint.host`
// +kubebuilder:printcolumn:name="Region",type=string,JSONPath=`.spec.region`,priority=1
// +kubebuilder:printcolumn:name="Paused",type=string,JSONPath=`.status.conditions[?(@.type=="Paused")].status`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AWSCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the desired state.
	// +optional
	Spec AWSClusterSpec `json:"spec,omitzero"`

	// status is what Ballast last observed.
	// +optional
	Status AWSClusterStatus `json:"status,omitzero"`

	// Unreadable is what decoding left out. It is never stored.
	Unreadable Unreadable `json:"-"`
}

// AWSClusterList is a list of AWSCluster objects.
// +kubebuilder:object:root=true
type AWSClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AWSCluster `json:"items"`
}

// GetConditions returns the status conditions.
func (c *AWSCluster) GetConditions() []metav1.Condition { return c.Status.Conditions }

// SetConditions replaces the status conditions.
func (c *AWSCluster) SetConditions(conditions []metav1.Condition) { c.Status.Conditions = conditions }

// Tags are AWS resource tags, by key.
// +kubebuilder:validation:MaxProperties=100
type Tags map[string]string

// AWSClusterSpec is the infrastructure that a cluster should have.
type AWSClusterSpec struct {
	// region is the AWS region, such as eu-west-1. It must be set and cannot be changed.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	Region string `json:"region,omitempty"`

	// partition is the AWS partition, such as aws-cn. It follows from the region, and must agree with it if set.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	Partition string `json:"partition,omitempty"`

	// network describes the VPC, its subnets and the security group rules.
	// +optional
	Network NetworkSpec `json:"network,omitzero"`

	// controlPlaneEndpoint is where clients reach the API servers. Ballast fills it in from controlPlaneDNS or the
	// load balancer; with neither, you supply it. It cannot be changed once set.
	// +optional
	ControlPlaneEndpoint APIEndpoint `json:"controlPlaneEndpoint,omitzero"`

	// controlPlaneDNS gives the API servers a name in Route 53: an alias of the load balancer or, with loadBalancerType
	// disabled, the addresses of the control plane machines. Set before the cluster has an endpoint, it becomes the endpoint.
	// +optional
	ControlPlaneDNS *ControlPlaneDNS `json:"controlPlaneDNS,omitempty"`

	// controlPlaneLoadBalancer is the load balancer in front of the API servers. The default is an internet-facing
	// network load balancer.
	// +optional
	ControlPlaneLoadBalancer *LoadBalancerSpec `json:"controlPlaneLoadBalancer,omitempty"`

	// secondaryControlPlaneLoadBalancer is a second load balancer for the API servers, with the other scheme.
	// +optional
	SecondaryControlPlaneLoadBalancer *LoadBalancerSpec `json:"secondaryControlPlaneLoadBalancer,omitempty"`

	// additionalTags go on every AWS resource that the cluster owns. A key that you remove here is removed there.
	// +optional
	AdditionalTags Tags `json:"additionalTags,omitempty"`

	// identityRef chooses the AWS credentials. The default is the AWSClusterControllerIdentity named default.
	// +optional
	IdentityRef *IdentityReference `json:"identityRef,omitempty"`

	// sshKeyName is the EC2 key pair for instances that name none. The empty string means no key.
	// +optional
	// +kubebuilder:validation:MaxLength=255
	SSHKeyName *string `json:"sshKeyName,omitempty"`

	// imageLookupFormat is the AMI name to look for, for machines that name no AMI. It may contain {{.BaseOS}} and
	// {{.K8sVersion}}.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	ImageLookupFormat string `json:"imageLookupFormat,omitempty"`

	// imageLookupOrg is the AWS account whose AMIs are searched.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	ImageLookupOrg string `json:"imageLookupOrg,omitempty"`

	// imageLookupBaseOS is the operating system in the AMI name, such as ubuntu-24.04.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	ImageLookupBaseOS string `json:"imageLookupBaseOS,omitempty"`

	// bastion describes an SSH jump host in a public subnet.
	// +optional
	Bastion Bastion `json:"bastion,omitzero"`

	// s3Bucket is a bucket for Ignition bootstrap data.
	// +optional
	S3Bucket *S3Bucket `json:"s3Bucket,omitempty"`
}

// APIEndpoint is the address of a Kubernetes API.
type APIEndpoint struct {
	// host is a DNS name or an IP address.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Host string `json:"host,omitempty"`

	// port is the TCP port.
	// +optional
	Port int32 `json:"port,omitempty"`
}

// Bastion is an SSH jump host.
type Bastion struct {
	// enabled creates the host.
	// +optional
	Enabled bool `json:"enabled,omitempty"`

	// disableIngressRules admits no SSH traffic to the host, whatever allowedCIDRBlocks says.
	// +optional
	DisableIngressRules bool `json:"disableIngressRules,omitempty"`

	// allowedCIDRBlocks may reach the host by SSH. The default is anywhere.
	// +optional
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=64
	AllowedCIDRBlocks []string `json:"allowedCIDRBlocks,omitempty"`

	// instanceType is the host's EC2 instance type.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	InstanceType string `json:"instanceType,omitempty"`

	// ami is the ID of the host's image.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	AMI string `json:"ami,omitempty"`
}

// S3Bucket is a bucket for bootstrap data.
type S3Bucket struct {
	// name is the bucket's name.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:MinLength=3
	Name string `json:"name"`

	// controlPlaneIAMInstanceProfile may read the control plane's data.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	ControlPlaneIAMInstanceProfile string `json:"controlPlaneIAMInstanceProfile,omitempty"`

	// nodesIAMInstanceProfiles may read the workers' data.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=256
	NodesIAMInstanceProfiles []string `json:"nodesIAMInstanceProfiles,omitempty"`

	// presignedURLDuration makes instances fetch their data through a presigned URL that lasts this long.
	// +optional
	PresignedURLDuration *metav1.Duration `json:"presignedURLDuration,omitempty"`

	// bestEffortDeleteObjects lets a machine go even if its data cannot be deleted.
	// +optional
	BestEffortDeleteObjects bool `json:"bestEffortDeleteObjects,omitempty"`
}
