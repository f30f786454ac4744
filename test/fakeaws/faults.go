package fakeaws

import (
	"cmp"
	"regexp"
	"sync/atomic"
)

// Fault makes matching calls fail. The SDK tries a retryable code three times, and each try is a match.
type Fault struct {
	// Action is a regular expression for the whole action name; empty matches every action.
	Action string
	// Service, if set, restricts the fault to one Call.Service.
	Service string
	// Code is the AWS error code; empty means InternalError.
	Code string
	// Status is the HTTP status; zero means the usual one for Code.
	Status int
	// Times is how many calls fail; zero means all until ClearFaults.
	Times int
	// Skip lets this many matches succeed first.
	Skip int
	// Applied does the call's work and loses only its reply.
	Applied bool
}

// InjectedFault is a Fault in force.
type InjectedFault struct {
	spec    Fault
	action  *regexp.Regexp
	skipped int
	hits    atomic.Int64
}

// Hits returns how many calls the fault has failed.
func (f *InjectedFault) Hits() int { return int(f.hits.Load()) }

func (f *InjectedFault) failure() error {
	failure := awsError(cmp.Or(f.spec.Code, "InternalError"), "Injected fault")
	failure.Status = cmp.Or(f.spec.Status, failure.Status)
	return failure
}

// Inject adds a fault; where several match a call, the oldest wins. It panics if Action does not compile.
func (s *Server) Inject(fault Fault) *InjectedFault {
	injected := &InjectedFault{spec: fault, action: regexp.MustCompile("^(?:" + cmp.Or(fault.Action, ".*") + ")$")}
	s.locked(func() { s.faults = append(s.faults, injected) })
	return injected
}

// ClearFaults removes every fault, and NAT gateway failures that no create has taken yet.
func (s *Server) ClearFaults() { s.locked(func() { s.faults, s.natFailures = nil, nil }) }

// FailNextNATGateway makes the next NAT gateway go from pending to failed, with this failure code.
func (s *Server) FailNextNATGateway(code string) {
	s.locked(func() { s.natFailures = append(s.natFailures, cmp.Or(code, "InternalError")) })
}

// ChooseFaults has a function decide on each call, ahead of the injected faults. Of its answer, Code, Status and Applied
// count. It must not use the server.
func (s *Server) ChooseFaults(choose func(Call) *Fault) { s.locked(func() { s.chooseFault = choose }) }

func (s *Server) faultFor(call Call) *InjectedFault {
	if s.chooseFault != nil {
		if fault := s.chooseFault(call); fault != nil {
			return &InjectedFault{spec: *fault}
		}
	}
	for _, f := range s.faults {
		switch {
		case !f.action.MatchString(call.Action), f.spec.Service != "" && f.spec.Service != call.Service:
		case f.spec.Times > 0 && f.Hits() >= f.spec.Times:
		case f.skipped < f.spec.Skip:
			f.skipped++
		default:
			f.hits.Add(1)
			return f
		}
	}
	return nil
}
