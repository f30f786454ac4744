package fakeaws

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
)

// ManagementAddress is the public address of the management cluster and of the tests' own clients.
var ManagementAddress = netip.MustParseAddr("203.0.113.10")

// Origin is where a connection begins. The zero value is the management cluster: it comes from ManagementAddress or, to a
// private address, from a host in that VPC that has no security group.
type Origin struct {
	instanceID string
	address    netip.Addr
	ipv6       bool
}

// FromInstance is an instance's first network interface.
func FromInstance(id string) Origin { return Origin{instanceID: id} }

// FromAddress is a host that is no instance. A private address is in the VPC, or in a network that is connected to it.
func FromAddress(address netip.Addr) Origin { return Origin{address: address, ipv6: address.Is6()} }

// Path is one way that a TCP connection may take.
type Path struct {
	// Target is the instance at its end, or "" if it stops before one is chosen.
	Target string
	// Source is the address that the target sees.
	Source netip.Addr
	// Err names the route or rule that is missing. It is nil if the connection gets through.
	Err error
}

// Paths are all the ways that one connection may take: from each address of a NAT gateway, to each address of a name, and on
// to each target.
type Paths []Path

// Err is nil if the connection gets through whichever way it takes.
func (paths Paths) Err() error {
	if len(paths) == 0 {
		return errors.New("there is no target")
	}
	var errs []error
	for _, p := range paths {
		if p.Err != nil && !slices.ContainsFunc(errs, func(seen error) bool { return seen.Error() == p.Err.Error() }) {
			errs = append(errs, p.Err)
		}
	}
	return errors.Join(errs...)
}

// Open returns those that get through.
func (paths Paths) Open() Paths {
	return slices.DeleteFunc(slices.Clone(paths), func(p Path) bool { return p.Err != nil })
}

// Reach judges a TCP connection by routes and security groups, and opens none. The host is an instance's id, which means its
// private address, or a name in the fake's DNS. Behind a load balancer, targets count whatever their health.
func (s *Server) Reach(from Origin, host string, port int32) (paths Paths) {
	s.locked(func() {
		if lb := s.balancerOver(host, from.ipv6); lb != nil {
			paths = s.reachBalancer(from, lb, port)
			return
		}
		ends := s.endsOf(host, from.ipv6)
		if len(ends) == 0 {
			paths = Paths{{Err: fmt.Errorf("%s leads to no load balancer or running instance", host)}}
		}
		for _, to := range ends {
			sources, err := s.connect(from, to, port)
			paths = append(paths, Path{Target: to.eni.instance.id, Source: first(sources), Err: err})
		}
	})
	return paths
}

// Connect judges one connection from the management cluster, and opens none. Unlike Reach, it takes a single way: the first
// address that accepts it, and there the next target in turn, which has to be running and healthy.
func (s *Server) Connect(host string, port int32) (err error) {
	s.locked(func() {
		answers := func(id string) error {
			if h := s.hostOf(id); h.down() || h.unhealthy {
				return fmt.Errorf("%s does not answer", id)
			}
			return nil
		}
		err = &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
		lb := s.balancerBehind(host)
		if lb == nil {
			for _, to := range s.endsOf(host, false) {
				if _, err = s.connect(Origin{}, to, port); err == nil {
					if err = answers(to.eni.instance.id); err == nil {
						return
					}
				}
			}
			return
		}
		for _, n := range lb.nodes {
			if !slices.Contains(s.addressesOf(lb, false), n.overIPv4.loopback) {
				continue
			}
			var t *target
			if t, err = s.route(Origin{}, lb, n, port); t != nil {
				err = answers(t.id)
				return
			} else if err == nil {
				err = fmt.Errorf("load balancer %s has no listener or no target for port %d", lb.name, port)
			}
		}
	})
	return err
}

// HealthChecks judges the health checks of the load balancer that has a name or an alias, from each node to each target.
func (s *Server) HealthChecks(host string) (paths Paths) {
	s.locked(func() {
		if lb := s.balancerBehind(host); lb != nil {
			for _, tg := range slices.Concat(convert(lb.listeners, (*listener).groups)...) {
				for _, t := range tg.targets {
					paths = append(paths, s.healthPaths(tg, t)...)
				}
			}
		}
	})
	return paths
}

// endsOf returns the instances behind an id or an address record.
func (s *Server) endsOf(host string, ipv6 bool) (ends []end) {
	if eni := s.interfaceOf(host); eni != nil && ipv6 {
		return []end{{eni: eni, address: eni.ipv6Address(), internal: true}}
	} else if eni != nil {
		return []end{{eni: eni, address: eni.ip}}
	}
	z, set := s.servedSet(canonicalName(host), ipv6)
	if set == nil {
		return nil
	}
	for _, value := range valuesOf(*set) {
		if address, err := netip.ParseAddr(value); err == nil {
			if eni := s.interfaceOf(s.originAt(s.listeningAddress(z, address)).instanceID); eni != nil {
				ends = append(ends, end{eni: eni, address: address, internal: z.private})
			}
		}
	}
	return ends
}

// interfaceOf returns an instance's first interface. It is nil once that has gone, and for a target that is no instance.
func (s *Server) interfaceOf(id string) *networkInterface {
	if i := s.hostOf(id).instance; i != nil {
		return first(i.interfaces)
	}
	return nil
}

// originAt tells who has a loopback address. Any but an instance's is the management cluster's.
func (s *Server) originAt(loopback netip.Addr) Origin {
	for id, h := range s.hosts {
		if h.instance != nil && h.instance.loopback == loopback {
			return FromInstance(id)
		}
	}
	return Origin{}
}

func first[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[0]
	}
	return item
}
