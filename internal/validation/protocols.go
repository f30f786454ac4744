package validation

import (
	"strconv"
	"strings"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

var (
	ruleProtocols = enums[fieldOf[infrav1.IngressRule]("Protocol")]
	// protocolAliases are other names that AWS and its tools have for ruleProtocols.
	protocolAliases = map[string]infrav1.SecurityGroupProtocol{
		"all": infrav1.SecurityGroupProtocolAll, "icmpv6": infrav1.SecurityGroupProtocolICMPv6,
		"1": infrav1.SecurityGroupProtocolICMP, "6": infrav1.SecurityGroupProtocolTCP, "17": infrav1.SecurityGroupProtocolUDP,
	}
)

func normalizeProtocols(spec *infrav1.AWSClusterSpec) {
	for _, rule := range ingressRules(spec, location{}) {
		rule.Protocol = canonicalProtocol(rule.Protocol)
	}
	if cni := spec.Network.CNI; cni != nil {
		for i, rule := range cni.CNIIngressRules {
			// Any protocol number is right here, so it stays as typed.
			if !isProtocolNumber(rule.Protocol) {
				cni.CNIIngressRules[i].Protocol = canonicalProtocol(rule.Protocol)
			}
		}
	}
}

// canonicalProtocol returns the protocol's name in ruleProtocols, or the protocol as typed if it has none.
func canonicalProtocol(protocol infrav1.SecurityGroupProtocol) infrav1.SecurityGroupProtocol {
	if alias, ok := protocolAliases[strings.ToLower(string(protocol))]; ok {
		return alias
	}
	return infrav1.SecurityGroupProtocol(matchCase(string(protocol), ruleProtocols...))
}

func isProtocolNumber(protocol infrav1.SecurityGroupProtocol) bool {
	_, err := strconv.ParseUint(string(protocol), 10, 8)
	return err == nil
}
