// Command bench measures the manager binary with whole fleets, on a real API server and the fake AWS. It fails if
// a target is missed. docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/ballast/v3/test/sandbox"
)

type options struct {
	sizes        []int
	accounts     int
	workers      int
	period       time.Duration
	deletions    int
	creations    int
	managerFlags []string
}

func main() {
	var o options
	pflag.IntSliceVar(&o.sizes, "clusters", []int{500, 5000}, "The sizes of the fleets. The targets apply to the largest.")
	pflag.IntVar(&o.accounts, "accounts", 50, "How many accounts the clusters are dealt out to.")
	pflag.IntVar(&o.workers, "workers", 10, "How many workers a cluster has, besides its three control-plane machines.")
	pflag.DurationVar(&o.period, "sync-period", 10*time.Minute, "The manager's sync period. The default rate limits need 0.6s for each cluster of an account.")
	pflag.IntVar(&o.deletions, "deletions", 100, "How many clusters lose a machine after the restart, and how many during a periodic check, at most.")
	pflag.IntVar(&o.creations, "creations", 20, "How many clusters are created at once, under AWS's waits and rate limits. 0 leaves that out.")
	pflag.StringArrayVar(&o.managerFlags, "manager-flag", nil, "A further flag for the manager, such as --profiler-address=127.0.0.1:6060.")
	pflag.Parse()
	ctrl.SetLogger(logr.Discard())

	ctx, cancel := sandbox.InterruptContext()
	err := run(ctx, o)
	cancel()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	switch {
	case runtime.GOOS != "linux":
		return errors.New("the benchmark reads CPU time and peak memory from /proc: run it on Linux")
	case len(o.sizes) == 0 || slices.Min(o.sizes) < 3 || slices.Max(o.sizes) > 99999:
		return errors.New("--clusters must be from 3 to 99999")
	case o.accounts < 1 || o.accounts > 100 || o.workers < 0 || o.workers > 50 || o.deletions < 1:
		return errors.New("--accounts must be from 1 to 100, --workers from 0 to 50, and --deletions at least 1")
	case o.period < time.Second:
		return errors.New("--sync-period must be at least 1s")
	}
	missedCreating, err := benchCreation(ctx, o)
	if err != nil {
		return fmt.Errorf("creating clusters: %w", err)
	}
	slices.Sort(o.sizes)
	var results []result
	for _, size := range slices.Compact(o.sizes) {
		r, err := benchFleet(ctx, size, o)
		if err != nil {
			return fmt.Errorf("with %d clusters: %w", size, err)
		}
		if results = append(results, r); size < slices.Max(o.sizes) { // in case a larger fleet is too much for this machine
			fmt.Print("\n", table(results), "\n")
		}
	}
	fmt.Print("\n", table(results), "\n")
	if err := errors.Join(missedCreating, missedTargets(results)); err != nil {
		return fmt.Errorf("missed:\n%w", err)
	}
	fmt.Println("Every target is met.")
	return nil
}

func benchFleet(ctx context.Context, size int, o options) (result, error) {
	progress("Starting a sandbox for %d clusters", size)
	s, err := sandbox.Start(ctx, sandbox.Options{Bare: true})
	if err != nil {
		return result{}, err
	}
	defer s.Close()
	progress("Building the fleet (logs in %s)", s.Dir)
	fleet, err := buildFleet(ctx, s, size, o)
	if err != nil {
		return result{}, fmt.Errorf("building the fleet: %w", err)
	}
	return measure(ctx, s, fleet, o)
}

func progress(format string, args ...any) {
	fmt.Println(time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}
