package fakeaws

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// claimPort is bound, for UDP, on each address in use, so that fakes in other processes skip that address.
const claimPort = 26443

// nextLoopback hands out an address for an instance or a load balancer's node, claiming it if that will listen.
func (s *Server) nextLoopback(listen bool) (netip.Addr, io.Closer) {
	// The bound is for a program that binds claimPort on every address.
	for tries := 1; ; tries++ {
		s.lastAddress = s.lastAddress.Next()
		if !listen {
			return s.lastAddress, nil
		}
		claim, err := claimAddress(s.lastAddress, bindClaim, addLoopbackAlias)
		if errors.Is(err, syscall.EADDRINUSE) && tries < 10000 {
			continue
		}
		if err != nil {
			s.opts.Logger.Warn("An instance or a load balancer of the fake may not be reachable", "address", s.lastAddress, "error", err)
		}
		return s.lastAddress, claim
	}
}

// claimAddress adds an alias only for an address that is missing. If it is there afterwards, whoever added it, that
// is success.
func claimAddress(address netip.Addr, bind func(netip.Addr) (io.Closer, error), alias func(netip.Addr) error) (io.Closer, error) {
	claim, err := bind(address)
	if !errors.Is(err, syscall.EADDRNOTAVAIL) {
		return claim, err
	}
	aliasErr := alias(address)
	if claim, err = bind(address); err != nil {
		return nil, errors.Join(err, aliasErr)
	}
	return claim, nil
}

func bindClaim(address netip.Addr) (io.Closer, error) {
	return net.ListenPacket("udp", netip.AddrPortFrom(address, claimPort).String())
}

// addLoopbackAlias is for macOS, whose loopback device has only 127.0.0.1.
func addLoopbackAlias(address netip.Addr) error {
	if runtime.GOOS != "darwin" {
		return fmt.Errorf("add %s to the loopback device", address)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if output, err := exec.CommandContext(ctx, "/sbin/ifconfig", "lo0", "alias", address.String(), "up").CombinedOutput(); err != nil {
		return fmt.Errorf("run `sudo ifconfig lo0 alias %s up`: %w: %s", address, err, output)
	}
	return nil
}
