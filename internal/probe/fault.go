package probe

import (
	"errors"
	"net"
	"syscall"

	"example.com/ballast/v3/internal/endpoint"
)

// Fault is how a connection failed. Unlike the error's text, it is the same from one attempt to the next, and repeats nothing
// that the other end has said.
type Fault uint8

// The faults. Each is a bit, so that several make a set.
const (
	Unresolved Fault = 1 << iota
	Refused
	TimedOut
	Dropped
)

func faultOf(err error) Fault {
	_, lookup := errors.AsType[*net.DNSError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case err == nil:
		return 0
	case lookup:
		return Unresolved
	case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, endpoint.ErrNoServer):
		return Refused
	case isNetwork && network.Timeout():
		return TimedOut
	}
	return Dropped
}

func (f Fault) String() string {
	switch f {
	case Unresolved:
		return "the name does not resolve"
	case Refused:
		return "the connection is refused"
	case TimedOut:
		return "there is no answer in " + endpoint.ReachTimeout.String()
	}
	return "the connection ends without an answer"
}

func (f Fault) label() string {
	if f == 0 {
		return "answered"
	}
	return "failed"
}
