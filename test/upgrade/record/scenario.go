package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
	"example.com/ballast/v3/test/upgrade"
)

const stepTimeout = 2 * time.Minute

var (
	//go:embed objects.yaml.tmpl
	objectsText string
	objects     = template.Must(template.New("").Parse(objectsText))
)

// machine is the input of the template "machine".
type machine struct {
	Cluster, Name, SecurityGroup string
	ControlPlane, Ignition       bool
}

// scenario takes the released manager to a state in which every stored annotation is in use.
type scenario struct {
	box   *sandbox.Sandbox
	proxy *proxy
	// vpcID is that of the cluster main.
	vpcID string
}

func (s *scenario) play(ctx context.Context, recording *upgrade.Recording) error {
	s.box.Manager.Env = []string{"AWS_ENDPOINT_URL=" + s.proxy.URL}
	if err := s.box.Manager.Start(ctx); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{s.addClusters, s.addTargetGroup, s.addMachines, s.addPool, s.addUnbuiltPool} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := s.box.Settle(ctx); err != nil {
		return err
	}
	recording.Calls = s.proxy.takeCalls()
	s.box.AWS.SetDelays(upgrade.DrainDelays)
	if err := s.startDrains(ctx); err != nil {
		return err
	}
	err := s.killDuringLaunch(ctx)
	recording.DrainCalls = s.proxy.takeCalls()
	return err
}

func (s *scenario) addClusters(ctx context.Context) error {
	zone := s.box.AWS.CreateHostedZone(fakeaws.DefaultAccount, upgrade.Zone, false)
	if err := s.create(ctx, "clusters", zone); err != nil {
		return err
	}
	if err := s.kubectl(ctx, "wait clusters --all --for=condition=InfrastructureReady"); err != nil {
		return err
	}
	var err error
	s.vpcID, err = s.box.Management.Kubectl(ctx, "", "get", "awscluster/main", "--output=jsonpath={.spec.network.vpc.id}")
	return err
}

// addTargetGroup lists a user-provided target group in the cluster main.
func (s *scenario) addTargetGroup(ctx context.Context) error {
	created, err := elbv2.NewFromConfig(s.userConfig()).CreateTargetGroup(ctx, &elbv2.CreateTargetGroupInput{
		Name: new("user-provided"), Port: new(int32(6443)), Protocol: "TCP", VpcId: &s.vpcID,
	})
	if err != nil {
		return err
	}
	return s.kubectl(ctx, fmt.Sprintf(`patch awscluster/main --type=merge --patch={"spec":{"controlPlaneLoadBalancer":{"targetGroupARNs":[%q]}}}`,
		*created.TargetGroups[0].TargetGroupArn))
}

func (s *scenario) addMachines(ctx context.Context) error {
	groups, err := ec2.NewFromConfig(s.userConfig()).DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: []ec2types.Filter{
		{Name: new("vpc-id"), Values: []string{s.vpcID}}, {Name: new("group-name"), Values: []string{"default"}},
	}})
	if err != nil {
		return err
	}
	for _, m := range []machine{
		{Cluster: "main", Name: "main-draining", ControlPlane: true},
		{Cluster: "main", Name: "main-serving", ControlPlane: true},
		{Cluster: "main", Name: "main-worker", SecurityGroup: *groups.SecurityGroups[0].GroupId, Ignition: true},
		{Cluster: "dns", Name: "dns-draining", ControlPlane: true},
		{Cluster: "dns", Name: "dns-serving", ControlPlane: true},
	} {
		if err := s.create(ctx, "machine", m); err != nil {
			return err
		}
		if err := s.kubectl(ctx, "wait machine/"+m.Name+" --for=condition=InfrastructureReady"); err != nil {
			return err
		}
	}
	// A DNS name gets a second address only once that machine has a Node.
	return s.kubectl(ctx, `patch machine/dns-serving --subresource=status --type=merge --patch={"status":{"nodeRef":{"name":"dns-serving"}}}`)
}

// addPool adds a pool that runs under its second name, since another owner has a launch template with its first.
func (s *scenario) addPool(ctx context.Context) error {
	if _, err := s.addPoolWithTakenName(ctx, "running"); err != nil {
		return err
	}
	return s.kubectl(ctx, "wait awsmachinepool/running --for=condition=Ready", "wait awsmachinepool/running --for=jsonpath={.spec.providerIDList}")
}

// addUnbuiltPool adds a paused pool that has stored its second name and built nothing, and whose first name is free again.
func (s *scenario) addUnbuiltPool(ctx context.Context) error {
	s.box.AWS.Inject(fakeaws.Fault{Action: "CreateLaunchTemplate", Code: "UnauthorizedOperation", Skip: 1})
	defer s.box.AWS.ClearFaults()
	foreign, err := s.addPoolWithTakenName(ctx, "unbuilt")
	if err != nil {
		return err
	}
	if err := s.kubectl(ctx,
		`wait awsmachinepool/unbuilt --for=jsonpath={.metadata.annotations.sigs\.k8s\.io/cluster-api-provider-aws-second-name}`,
		"annotate awsmachinepool/unbuilt cluster.x-k8s.io/paused=true",
		"wait awsmachinepool/unbuilt --for=condition=Paused",
	); err != nil {
		return err
	}
	_, err = ec2.NewFromConfig(s.userConfig()).DeleteLaunchTemplate(ctx, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: foreign.LaunchTemplateId})
	return err
}

func (s *scenario) addPoolWithTakenName(ctx context.Context, name string) (foreign *ec2types.LaunchTemplate, err error) {
	created, err := ec2.NewFromConfig(s.userConfig()).CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: &name, LaunchTemplateData: &ec2types.RequestLaunchTemplateData{InstanceType: "t3.large"},
	})
	if err != nil {
		return nil, err
	}
	return created.LaunchTemplate, s.create(ctx, "pool", name)
}

func (s *scenario) startDrains(ctx context.Context) error {
	if err := s.kubectl(ctx,
		"delete machine/main-draining machine/dns-draining --wait=false",
		`wait machine/dns-draining --for=jsonpath={.metadata.annotations.sigs\.k8s\.io/cluster-api-provider-aws-dns-withdrawal}`,
	); err != nil {
		return err
	}
	return s.box.Settle(ctx)
}

// killDuringLaunch kills the manager once AWS has launched an instance, and before it has replied.
func (s *scenario) killDuringLaunch(ctx context.Context) error {
	killed, cancel := context.WithCancel(context.Background())
	defer cancel()
	s.box.AWS.OnCall(func(call fakeaws.Call) {
		if call.Action == "RunInstances" {
			s.box.Manager.Kill()
			cancel()
		}
	})
	if err := s.create(ctx, "machine", machine{Cluster: "main", Name: "main-half-launched"}); err != nil {
		return err
	}
	if wait.PollUntilContextTimeout(ctx, time.Second, stepTimeout, true, func(context.Context) (bool, error) { return killed.Err() != nil, nil }) != nil {
		return errors.New("the last machine was not launched")
	}
	return nil
}

// userConfig is for the calls that a user would make. They are recorded too.
func (s *scenario) userConfig() aws.Config {
	config := s.box.AWS.Config(fakeaws.DefaultRegion)
	config.BaseEndpoint = &s.proxy.URL
	return config
}

func (s *scenario) create(ctx context.Context, name string, input any) error {
	var manifest strings.Builder
	if err := objects.ExecuteTemplate(&manifest, name, input); err != nil {
		return err
	}
	_, err := s.box.Management.Kubectl(ctx, manifest.String(), "create", "--filename=-")
	return err
}

// kubectl runs commands whose arguments contain no spaces.
func (s *scenario) kubectl(ctx context.Context, commands ...string) error {
	for _, command := range commands {
		args := strings.Fields(command)
		if args[0] == "wait" {
			args = append(args, "--timeout="+stepTimeout.String())
		}
		output, err := s.box.Management.Kubectl(ctx, "", args...)
		if err != nil {
			return err
		}
		fmt.Print(output)
	}
	return nil
}
