// Package record keeps a list of a cluster's secondary load balancers, buckets and DNS names in tags on its security
// groups, so that they are found when both the spec and the annotations have lost them. An entry says where to read. Only
// a resource's own tags or marker show whose it is.
package record

import (
	"slices"
	"strings"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/dns"
)

// The stored form is "bucket:data,dns:Z1:api.example.com,load-balancer:inside". Running clusters depend on it.
const (
	entrySeparator = ","
	fieldSeparator = ":"

	balancerKind = "load-balancer"
	bucketKind   = "bucket"
	nameKind     = "dns"
)

// Record is what a cluster may have in AWS.
type Record struct {
	Secondaries []string
	Buckets     []string
	Names       []Name
}

// Name is a DNS name that may have records of the cluster's.
type Name struct {
	dns.Place
	// Account is that of the zone. It is empty if the name has no identity of its own, or if it is not known.
	Account string
}

// Contains reports whether every entry of the other record is in this one.
func (r Record) Contains(other Record) bool {
	return len(lists.Without(other.entries(), r.entries())) == 0
}

// With returns the entries of both records.
func (r Record) With(other Record) Record { return parse(slices.Concat(r.entries(), other.entries())) }

// Without returns the entries that the other record lacks.
func (r Record) Without(other Record) Record {
	return parse(lists.Without(r.entries(), other.entries()))
}

// entries leaves out a name that has a separator in it, which AWS would refuse as well.
func (r Record) entries() (entries []string) {
	add := func(fields ...string) {
		if !strings.ContainsAny(strings.Join(fields, ""), entrySeparator+fieldSeparator) {
			entries = append(entries, strings.Join(fields, fieldSeparator))
		}
	}
	for _, name := range r.Secondaries {
		add(balancerKind, name)
	}
	for _, name := range r.Buckets {
		add(bucketKind, name)
	}
	for _, n := range r.Names {
		if n.Identity == (infrav1.IdentityReference{}) {
			add(nameKind, n.ZoneID, n.Name)
		} else {
			add(nameKind, n.ZoneID, n.Name, string(n.Identity.Kind), n.Identity.Name, n.Account)
		}
	}
	return lists.SortedSet(entries)
}

// parse skips the entries that it cannot read.
func parse(entries []string) (r Record) {
	for _, entry := range lists.SortedSet(entries) {
		switch fields := strings.Split(entry, fieldSeparator); {
		case len(fields) == 2 && fields[0] == balancerKind:
			r.Secondaries = append(r.Secondaries, fields[1])
		case len(fields) == 2 && fields[0] == bucketKind:
			r.Buckets = append(r.Buckets, fields[1])
		case len(fields) == 3 && fields[0] == nameKind:
			r.Names = append(r.Names, Name{Place: dns.Place{ZoneID: fields[1], Name: fields[2]}})
		case len(fields) == 6 && fields[0] == nameKind:
			identity := infrav1.IdentityReference{Kind: infrav1.IdentityKind(fields[3]), Name: fields[4]}
			r.Names = append(r.Names, Name{Place: dns.Place{ZoneID: fields[1], Name: fields[2], Identity: identity}, Account: fields[5]})
		}
	}
	return r
}
