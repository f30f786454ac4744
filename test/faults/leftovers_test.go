package faults_test

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/orphans"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

// end deletes everything, and asserts that nothing is left without a word. before is what the accounts had at the start.
func (s *slips) end(before fakeaws.Inventory) {
	s.traps = nil
	restored := pick(s.history, "credentials are restored", "before the deletion", "after it", "never")
	s.note("the faults stop, and the credentials are restored %s", restored)
	if restored == "before the deletion" {
		s.restoreAllCredentials()
	}
	if pick(s.history, "copies go first", true, false) {
		s.deleteCopies()
		s.advance(20)
	}
	s.deleteEverything()
	s.expectReasons()
	if restored == "after it" {
		s.note("the credentials are restored")
		s.restoreAllCredentials()
		s.deleteEverything()
		s.expectReasons()
	}

	standing, left := s.everything(), s.leftovers()
	mended := restored != "never" || !s.tenants["red"].slipped && !s.tenants["blue"].slipped
	if len(standing) > 0 && mended && !slices.ContainsFunc(s.clusters, func(c *cluster) bool { return s.mayLeak(c.key) || s.isDeniedItsZone(c) }) {
		s.failf("%s stands, though the credentials are right and no finalizer was dropped", nameOf(standing[0]))
	}
	for _, l := range left {
		if !s.mayLeak(l.maker) && !s.isUnprovenBucket(l) && len(inCluster(s.cluster(l.maker), standing)) == 0 {
			s.failf("%s is gone, and has left %s %s in account %s", l.maker, l.kind, l.id, l.account)
		}
	}
	if now := s.AWS.Inventory(); len(left) > 0 {
		s.expectListed(left)
	} else if now != before {
		s.failf("the accounts had %s, and now have %s", before, now)
	}
}

func (s *slips) restoreAllCredentials() {
	for range 2 { // what was being deleted cannot be created again until it has gone
		s.restoreCredentials(s.tenants["red"])
		s.restoreCredentials(s.tenants["blue"])
		s.advance(30)
	}
}

// mayLeak is true of a cluster from which a slip has taken a finalizer, or every record of its account.
func (s *slips) mayLeak(key client.ObjectKey) bool {
	return s.mayHaveForgotten(key) || slices.ContainsFunc(slices.Collect(maps.Values(s.unguarded)), func(object client.Object) bool {
		return reconciler.ClusterKeyOf(object) == key && s.originals[client.ObjectKeyFromObject(object)] == nil
	})
}

// isUnprovenBucket is true of a bucket that left the spec between its creation and its tags.
func (s *slips) isUnprovenBucket(l leftover) bool {
	if l.kind != "bucket" || s.cluster(l.maker).aws.Spec.S3Bucket != nil && s.cluster(l.maker).aws.Spec.S3Bucket.Name == l.id {
		return false
	}
	config := s.AWS.InProcessUserConfig(world.Region)
	config.Credentials = fakeaws.Credentials(l.account)
	return len(must(cloud.NewClients(config, nil).Fresh().Bucket(ctx, l.id, nil)).Tags) == 0
}

// isDeniedItsZone is true of a cluster that names a hosted zone of another account, and no identity for it.
func (s *slips) isDeniedItsZone(c *cluster) bool {
	return s.Refresh(c.aws) && strings.HasPrefix(s.Condition(c.aws, infrav1.DNSReadyCondition), "False AccessDenied")
}

// deleteEverything deletes the Clusters and what they leave, and returns when hours go by without a write.
func (s *slips) deleteEverything() {
	for _, c := range s.clusters {
		c.deleting = true
		s.deleteIfThere(c.core)
	}
	for round, quiet := 0, 0; quiet < 3; round++ {
		if round == 100 {
			s.failf("the manager does not stop writing")
		}
		writes := len(s.journal)
		rests := s.advance(30)
		if len(s.journal) > writes && !rests {
			continue
		}
		s.collectGarbage()
		s.deleteCopies()
		if len(s.everything()) == 0 && s.advance(30) {
			return
		}
		if quiet++; len(s.journal) > writes {
			quiet = 0
		}
		s.Clock.Step(world.SyncPeriod)
	}
}

// expectReasons asserts that each deletion that has not ended says why.
func (s *slips) expectReasons() {
	saysWhy := func(object kube.Object) bool {
		return slices.ContainsFunc(troublesOf(object), func(c metav1.Condition) bool { return c.Message != "" })
	}
	infrastructure := s.infrastructure()
	for _, object := range infrastructure {
		if !object.GetDeletionTimestamp().IsZero() && !saysWhy(object) && !reconciler.InPool(object) { // a pool speaks for its machines
			s.failf("%s stands, and does not say why", nameOf(object))
		}
	}
	for _, c := range s.clusters {
		if standing := inCluster(c, s.everything()); len(standing) > 0 && !slices.ContainsFunc(inCluster(c, infrastructure), saysWhy) {
			s.failf("%s stands, and no object of its cluster says why", nameOf(standing[len(standing)-1]))
		}
	}
}

// leftover is something that the manager made, and that is still there.
type leftover struct {
	located
	kind  string
	maker client.ObjectKey
	// listable is false of what `ballast orphans` leaves out.
	listable bool
}

// listedKinds are those that `ballast orphans` reports. The others go with one of these, or are beyond its reach.
var listedKinds = []string{"vpc", "subnet", "igw", "eigw", "cagw", "nat", "eipalloc", "rtb", "sg", "i", "h", "loadbalancer", "targetgroup", "lt", "asg", "secret"}

func (s *slips) leftovers() (left []leftover) {
	for _, account := range accounts {
		for _, resource := range s.AWS.ResourcesOf(account) {
			if maker, made := s.makers[located{account, resource.ID}]; made {
				goesWithAnother := len(resource.Tags) == 0 && resource.Kind != "secret" || resource.Kind == "i" && resource.Tags[dataHashTag] != ""
				left = append(left, leftover{located{account, resource.ID}, resource.Kind, maker, slices.Contains(listedKinds, resource.Kind) && !goesWithAnother})
			}
		}
		for _, c := range s.clusters {
			bucket := located{account, bucketOf(c.key).Name}
			if maker, made := s.makers[bucket]; made {
				left = append(left, leftover{located: bucket, kind: "bucket", maker: maker})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.nameOwners)) {
		left = append(left, leftover{located: located{fakeaws.DefaultAccount, name}, kind: "record", maker: s.nameOwners[name]})
	}
	return left
}

// expectListed gives up on the objects that stand, as their user might, and asserts that `ballast orphans` then lists what is left.
func (s *slips) expectListed(left []leftover) {
	s.findOrphans(fakeaws.DefaultAccount) // it has to work while they stand, whatever their identities
	for _, object := range s.everything() {
		s.remove(object, true)
	}
	listed := slices.Concat(s.findOrphans(fakeaws.DefaultAccount), s.findOrphans(otherAccount))
	for _, l := range left {
		if l.listable && !slices.ContainsFunc(listed, func(o orphans.Orphan) bool { return o.Account == l.account && strings.EqualFold(o.ID, l.id) }) {
			s.failf("ballast orphans does not list %s of %s in account %s", l.id, l.maker, l.account)
		}
	}
}

// findOrphans runs the command's code with the user's own credentials for an account.
func (s *slips) findOrphans(account string) (found []orphans.Orphan) {
	config := s.AWS.InProcessUserConfig(world.Region)
	config.Credentials = fakeaws.Credentials(account)
	finder, err := orphans.NewFinder(ctx, &identity.Resolver{
		Client: s.Kube, Live: s.Kube, Namespace: world.ControllerNamespace, Own: identity.Fixed(config), CreateDefault: true, ReadOnly: true,
	}, []string{world.Region})
	if err == nil {
		found, err = finder.Find(ctx)
	}
	if err != nil {
		s.failf("ballast orphans fails: %v", err)
	}
	return found
}
