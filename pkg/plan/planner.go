package plan

import (
	"context"

	"example.com/ballast/v3/pkg/cloud"
)

// Planner reads AWS and plans from what it read.
type Planner func(context.Context) (Plan, error)

// Observing joins a domain's read to its pure planning function. A read that fails plans nothing.
func Observing[Desired, Observed any](
	aws cloud.Reader, desired Desired,
	observe func(context.Context, cloud.Reader, Desired) (Observed, error), planFor func(Desired, Observed) Plan,
) Planner {
	return func(ctx context.Context) (Plan, error) {
		observed, err := observe(ctx, aws, desired)
		if err != nil {
			return Plan{}, err
		}
		return planFor(desired, observed), nil
	}
}

// Into adapts a planning function that also describes what it found, and stores the latest description.
func Into[Desired, Observed, Found any](found *Found, planFor func(Desired, Observed) (Plan, Found)) func(Desired, Observed) Plan {
	return func(desired Desired, observed Observed) (p Plan) {
		p, *found = planFor(desired, observed)
		return p
	}
}
