package fakeaws

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Instance is what tests, and whatever plays the machine, can know of an instance.
type Instance struct {
	ID, Account, Region, Zone, PrivateDNSName string
	State                                     types.InstanceStateName
	// Hostname is the name that DHCP gives it.
	Hostname string
	// Address is where load balancers reach the instance. With Options.Forward, no other fake hands it out.
	Address netip.Addr
	// UserData is decoded from base64.
	UserData []byte
	// Input is the call that launched the instance. Do not change it.
	Input *ec2.RunInstancesInput
}

func (r *region) snapshot(i *instance) Instance {
	return Instance{
		ID: i.id, Account: r.account, Region: r.name, Zone: i.subnet.zone.name, PrivateDNSName: i.privateDNS,
		State: i.state, Hostname: r.hostname(i), Address: i.loopback, UserData: i.userData, Input: i.input,
	}
}

// Instance returns an instance of any account, whatever reads still lag.
func (s *Server) Instance(id string) (found Instance, ok bool) {
	s.locked(func() {
		if r, i := s.findInstance(id); i != nil {
			found, ok = r.snapshot(i), true
		}
	})
	return found, ok
}

// OnInstance adds a function that hears of every change of an instance's state, in order. It runs while the server is
// locked, so it must neither wait nor use the server.
func (s *Server) OnInstance(observe func(Instance)) {
	s.locked(func() { s.instanceObservers = append(s.instanceObservers, observe) })
}

// ReclaimInstance terminates an instance as AWS does when it takes Spot capacity back.
func (s *Server) ReclaimInstance(id string) error { return s.withInstance(id, (*region).reclaim) }

func (r *region) reclaim(i *instance) {
	r.terminate(i, stateReason("Server.SpotInstanceTermination", "Spot instance termination"))
}

func (s *Server) withInstance(id string, do func(*region, *instance)) (err error) {
	s.locked(func() {
		r, i := s.findInstance(id)
		if i == nil {
			err = fmt.Errorf("fakeaws: there is no instance %s", id)
			return
		}
		do(r, i)
	})
	return err
}

func (s *Server) findInstance(id string) (*region, *instance) {
	for _, r := range s.regions {
		if i := r.instances.items[id]; i != nil {
			return r, i
		}
	}
	return nil, nil
}

func stateReason(code, text string) *types.StateReason {
	return &types.StateReason{Code: &code, Message: new(code + ": " + text)}
}

func (r *region) enter(i *instance, state types.InstanceStateName) {
	if i.state = state; i.group != nil {
		r.scheduleBalance(i.group)
	}
	for _, observe := range r.srv.instanceObservers {
		observe(r.snapshot(i))
	}
}

// moveOn ends a passing state, unless something else has ended it.
func (r *region) moveOn(i *instance, to types.InstanceStateName) func() {
	from := i.state
	return func() {
		if i.state == from {
			r.enter(i, to)
		}
	}
}

func (r *region) terminate(i *instance, reason *types.StateReason) {
	if i.ending() {
		return
	}
	i.reason = reason
	r.enter(i, types.InstanceStateNameShuttingDown)
	r.srv.after(r.srv.opts.Delays.InstanceShutdown, func() {
		r.release(i)
		r.enter(i, types.InstanceStateNameTerminated)
		r.srv.after(terminatedRetention, func() { r.instances.remove(i) })
	})
}

// release frees what a terminated instance used.
func (r *region) release(i *instance) {
	for _, n := range i.interfaces {
		if n.instance = nil; n.deleteOnTermination {
			r.removeInterface(n)
		}
	}
	for _, v := range i.volumes {
		if v.instance = nil; v.deleteOnTermination() {
			r.volumes.remove(v)
		}
	}
	i.update(func() { i.vpcID, i.interfaces, i.volumes = "", nil, nil })
	i.releaseAddress()
	if !r.srv.opts.Quirks.TerminationDeregisters {
		return
	}
	for _, tg := range r.targetGroups.inVPC(i.subnet.vpcID) {
		for _, t := range tg.targets {
			if t.id == i.id && !t.draining {
				r.srv.drain(tg, t)
			}
		}
	}
}

func (i *instance) releaseAddress() {
	if i.claim != nil {
		_ = i.claim.Close()
	}
}

func (e ec2API) namedInstances(ids []string) ([]*instance, error) {
	if len(ids) == 0 {
		return nil, fail("InvalidParameterCombination", "No instances specified")
	}
	var found []*instance
	for _, id := range unique(ids) {
		i, err := e.instances.get(e.request, &id)
		if err != nil {
			return nil, err
		}
		found = append(found, i)
	}
	return found, nil
}

func changeStates(instances []*instance, change func(*instance)) []types.InstanceStateChange {
	return convert(instances, func(i *instance) types.InstanceStateChange {
		before := i.state
		change(i)
		return types.InstanceStateChange{InstanceId: &i.id, PreviousState: showState(before), CurrentState: showState(i.state)}
	})
}

func userShutdown() *types.StateReason {
	return stateReason("Client.UserInitiatedShutdown", "User initiated shutdown")
}

func (e ec2API) TerminateInstances(in *ec2.TerminateInstancesInput) (*ec2.TerminateInstancesOutput, error) {
	found, err := e.namedInstances(in.InstanceIds)
	if err != nil {
		return nil, err
	}
	return &ec2.TerminateInstancesOutput{TerminatingInstances: changeStates(found, func(i *instance) { e.terminate(i, userShutdown()) })}, nil
}

func (e ec2API) StopInstances(in *ec2.StopInstancesInput) (*ec2.StopInstancesOutput, error) {
	found, err := e.namedInstances(in.InstanceIds)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(found, func(i *instance) bool { return i.ending() || i.state == types.InstanceStateNamePending }); at >= 0 {
		return nil, found[at].wrongState()
	}
	return &ec2.StopInstancesOutput{StoppingInstances: changeStates(found, func(i *instance) {
		if i.state == types.InstanceStateNameRunning {
			i.reason = userShutdown()
			e.enter(i, types.InstanceStateNameStopping)
			e.srv.after(e.srv.opts.Delays.InstanceShutdown, e.moveOn(i, types.InstanceStateNameStopped))
		}
	})}, nil
}
