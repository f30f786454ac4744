package faults_test

import (
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/ballast/v3/test/fakeaws"
)

// fault is what happens to a call. Unless it says otherwise, the SDK's retries fare the same.
type fault string

const (
	fail        fault = "fail"
	refuse      fault = "refuse"
	throttle    fault = "throttle"
	loseReply   fault = "lose the first reply of"
	loseReplies fault = "lose every reply of"
	crashAfter  fault = "crash after"
)

var awsFaults = map[fault]*fakeaws.Fault{
	fail: {}, refuse: {Code: "UnauthorizedOperation"}, throttle: {Code: "Throttling"},
	loseReply: {Applied: true}, loseReplies: {Applied: true},
}

// point is a call to AWS or a write to Kubernetes, as "ec2 CreateVpc" or "kubernetes patch demo".
type point struct {
	name  string
	write bool
}

// trap breaks some of the points that it matches, after letting some pass.
type trap struct {
	fault       fault
	containing  string
	writesOnly  bool
	skip, times int
}

// crashed is the panic that cuts a reconcile short, so that nothing later in it takes effect.
type crashed struct{}

type injector struct {
	traps []*trap
	// points are those reached so far. A retry is no point of its own.
	points []point
	// current is the fault to the last point, and retries is how many more tries of it may come.
	current fault
	retries int
}

func (r *run) reach(p point) {
	r.points, r.current, r.retries = append(r.points, p), "", 0
	for _, t := range r.traps {
		if t.times == 0 || t.writesOnly && !p.write || !strings.Contains(p.name, t.containing) {
			continue
		}
		if t.fault == crashAfter && p.name == "sts AssumeRole" {
			continue // the SDK makes that call on a goroutine of its own, where a panic would end the test
		}
		if t.skip--; t.skip < 0 {
			t.times--
			r.current = t.fault
			r.note("FAULT: %s %s", t.fault, p.name)
			return
		}
	}
}

func (r *run) beforeCall(call fakeaws.Call) *fakeaws.Fault {
	p := point{call.Service + " " + call.Action, call.Write}
	if r.retries > 0 && r.points[len(r.points)-1] == p {
		r.retries--
	} else if r.reach(p); slices.Contains([]fault{fail, throttle, loseReplies}, r.current) {
		r.retries = 2
	}
	return awsFaults[r.current]
}

// tookEffect reports that the call which has just been answered did its work, though its reply may be lost.
func (r *run) tookEffect(call fakeaws.Call) bool {
	return call.ErrorCode == "" || r.current == loseReply || r.current == loseReplies
}

func (r *run) beforeWrite(write string) error {
	r.note("%s: %s", r.working.key, write)
	r.reach(point{"kubernetes " + write, true})
	if fault := awsFaults[r.current]; fault != nil && !fault.Applied {
		return apierrors.NewInternalError(errors.New("injected fault"))
	}
	return nil
}

func (r *run) afterWrite(string) error {
	r.coreDue = true // Cluster API has a cache of its own
	if r.crashIfDue(); r.current != "" {
		return apierrors.NewTimeoutError("injected fault", 0)
	}
	return nil
}

func (r *run) crashIfDue() {
	if r.current == crashAfter {
		panic(crashed{})
	}
}

func (r *run) endReconcile() { r.current, r.retries = "", 0 }
