package faults_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/dns"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

// boundaries says whose each thing is, from who made it. None of it rests on what an object claims.
type boundaries struct {
	// homes has the account in which each cluster first made something.
	homes map[client.ObjectKey]string
	// launchers has the machine of each instance.
	launchers map[string]*infrav1.AWSMachine
	// nameOwners has the cluster of each DNS name that has records.
	nameOwners map[string]client.ObjectKey
	// records has each name's records, and hostSubnets the subnets that the working cluster lists, as of the last write.
	records     map[string]string
	hostSubnets map[string]fakeaws.Resource
}

func newBoundaries() boundaries {
	return boundaries{homes: map[client.ObjectKey]string{}, launchers: map[string]*infrav1.AWSMachine{}, nameOwners: map[string]client.ObjectKey{}}
}

func (s *slips) beforeReconcile() {
	s.hostSubnets = map[string]fakeaws.Resource{}
	if c := s.cluster(s.working.cluster); c != nil && c.mistyped {
		s.Refresh(c.aws)
		for _, listed := range c.aws.Spec.Network.Subnets {
			for _, subnet := range slices.Concat(s.AWS.Resources(listed.ID), s.AWS.ResourcesOf(otherAccount, listed.ID)) {
				s.hostSubnets[subnet.ID] = withoutWhatIsAsked(subnet)
			}
		}
	}
}

func (s *slips) afterReconcile() {
	maps.DeleteFunc(s.unguarded, func(_ string, was client.Object) bool {
		now := kube.Copy(was)
		return s.Refresh(now) && len(now.GetFinalizers()) > 0
	})
}

func (s *slips) checkWrite(call fakeaws.Call) {
	// A copy that has outlived its original cannot be told from an object whose owner was removed by force.
	if original := s.originals[s.working.key]; original != nil && s.Refresh(kube.Copy(original)) {
		s.failf("the copy %s called %s", s.working.key, call.Action)
	}
	if call.Service == "route53" { // the zone is in one account for all
		s.checkRecords()
		return
	}
	s.checkAccount(call)
	for _, id := range call.Resources {
		if strings.HasPrefix(id, "i-") {
			s.checkInstance(call, id)
		}
	}
}

func (s *slips) checkAccount(call fakeaws.Call) {
	key := s.working.cluster
	switch home := s.homes[key]; {
	case home == "" && call.ErrorCode == "":
		s.homes[key] = call.Account
	case home != "" && home != call.Account && !s.mayHaveForgotten(key):
		s.failf("%s is in account %s, and called %s in %s", key, home, call.Action, call.Account)
	}
}

// mayHaveForgotten is true of a cluster that has lost both places where its account is kept, and has had other credentials.
func (s *slips) mayHaveForgotten(key client.ObjectKey) bool {
	name := nameOf(s.cluster(key).aws)
	return s.lostAnnotations[name] && s.lostStatus[name] && s.tenants[key.Namespace].slipped
}

// checkInstance asserts that an instance gets writes only for its own machine.
func (s *slips) checkInstance(call fakeaws.Call, id string) {
	launcher, byMachine := s.launchers[id], s.loopOf(s.working) == s.Machines
	switch {
	case launcher == nil:
		if call.Action == "RunInstances" && byMachine {
			s.launchers[id] = &infrav1.AWSMachine{ObjectMeta: metav1.ObjectMeta{Namespace: s.working.key.Namespace, Name: s.working.key.Name}}
			s.Refresh(s.launchers[id])
		}
	case byMachine && client.ObjectKeyFromObject(launcher) != s.working.key && s.originals[s.working.key] == nil:
		s.failf("%s for %s names %s, the instance of %s", call.Action, s.working.key, id, nameOf(launcher))
	case call.Action == "RegisterTargets" && !isControlPlane(launcher):
		s.failf("%s was registered, though %s is no control-plane machine", id, nameOf(launcher))
	case call.Action == "DeregisterTargets" && s.makers[located{call.Account, call.Resources[0]}] == s.working.cluster && s.isUntouched(launcher, id):
		s.failf("%s was deregistered, though %s stays", id, nameOf(launcher))
	}
}

// isUntouched is true of a machine that its user still wants, and that has always had this instance.
func (s *slips) isUntouched(m *infrav1.AWSMachine, instanceID string) bool {
	c, now := s.cluster(s.working.cluster), kube.Copy(m)
	return !c.deleting && !c.incomplete && !s.lostAnnotations[nameOf(m)] && s.Refresh(now) && strings.HasSuffix(now.Spec.ProviderID, instanceID) &&
		slices.ContainsFunc(c.machines, func(kept world.Machine) bool { return kept.AWS.Name == m.Name })
}

// checkRecords asserts that a batch changed no name of another cluster's.
func (s *slips) checkRecords() {
	now := map[string]string{}
	for _, set := range s.AWS.Records(s.zone) {
		now[strings.TrimPrefix(cloud.DNSName(*set.Name), dns.MarkerPrefix)] += fmt.Sprint(set.Type, valuesOf(&set))
	}
	for name, owner := range s.nameOwners {
		if now[name] != s.records[name] && owner != s.working.cluster {
			s.failf("%s changed the records of %s, which are %s's", s.working.cluster, name, owner)
		}
	}
	maps.DeleteFunc(s.nameOwners, func(name string, _ client.ObjectKey) bool { return now[name] == "" })
	for name := range now {
		if s.records[name] == "" {
			s.nameOwners[name] = s.working.cluster
		}
	}
	s.records = now
}

// placing are the calls that name a VPC or a subnet only to say where the caller's own resource goes.
var placing = []string{
	"CreateSecurityGroup", "CreateLoadBalancer", "SetSubnets", "CreateTargetGroup", "RunInstances", "CreateAutoScalingGroup", "UpdateAutoScalingGroup",
}

// isByDesign names all that a cluster may do with another's resource: run in its network, and mark its subnets as shared.
func (s *slips) isByDesign(call fakeaws.Call, id string) bool {
	if slices.Contains(placing, call.Action) {
		return strings.HasPrefix(id, "vpc-") || strings.HasPrefix(id, "subnet-")
	}
	was, listed := s.hostSubnets[id]
	return listed && strings.HasSuffix(call.Action, "Tags") && reflect.DeepEqual(was, withoutWhatIsAsked(s.AWS.ResourcesOf(call.Account, id)[0]))
}
