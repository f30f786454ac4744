package securitygroup

import (
	"fmt"
	"testing"
)

func BenchmarkCompareRules(b *testing.B) {
	for _, count := range []int32{500, 5000} {
		b.Run(fmt.Sprint("rules=", count), func(b *testing.B) {
			d := Desired{rules: map[Role][]rule{}}
			for port := range count {
				d.allow(nodeRole, "one port", tcp(port), source{cidr: anywhere})
			}
			for b.Loop() {
				p := planner{d: d}
				p.planRules(nodeRole, group{ingress: d.rules[nodeRole]})
			}
		})
	}
}
