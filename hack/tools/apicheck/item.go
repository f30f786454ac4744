package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// item is a CRD, a field, a command, a flag, a feature gate or a metric.
type item struct {
	Name string `json:"name"`
	// Type may not change.
	Type string `json:"type,omitempty"`
	// Default may change only with an exception.
	Default string `json:"default,omitempty"`
	// Enum may gain values, or go.
	Enum []string `json:"enum,omitempty"`
	// Minimums may fall and Maximums may rise, and either may go. Their keys are OpenAPI's keywords.
	Minimums map[string]float64 `json:"minimums,omitempty"`
	Maximums map[string]float64 `json:"maximums,omitempty"`
	// Restrictions may be removed but not added.
	Restrictions []string `json:"restrictions,omitempty"`
	// Features may be added but not removed.
	Features []string `json:"features,omitempty"`
}

// change is an incompatible change.
type change struct {
	message string
	// ofDefault is true for a changed default, the only kind that an exception can allow.
	ofDefault bool
}

func compareItems(released, current []item) (changes []change) {
	byName := map[string]item{}
	for _, now := range current {
		byName[now.Name] = now
	}
	for _, was := range released {
		now, found := byName[was.Name]
		if !found {
			changes = append(changes, change{message: was.Name + ": removed"})
			continue
		}
		for _, problem := range incompatibilities(was, now) {
			changes = append(changes, change{message: was.Name + ": " + problem})
		}
		if was.Default != now.Default {
			message := fmt.Sprintf("%s: default changed from %s to %s", was.Name, cmp.Or(was.Default, "none"), cmp.Or(now.Default, "none"))
			changes = append(changes, change{message: message, ofDefault: true})
		}
	}
	return changes
}

func incompatibilities(was, now item) (problems []string) {
	if was.Type != now.Type {
		problems = append(problems, fmt.Sprintf("type changed from %s to %s", was.Type, now.Type))
	}
	if len(now.Enum) > 0 && (len(was.Enum) == 0 || len(without(was.Enum, now.Enum)) > 0) {
		problems = append(problems, fmt.Sprintf("enum narrowed to %v", now.Enum))
	}
	for _, keyword := range slices.Sorted(maps.Keys(now.Minimums)) {
		if limit, had := was.Minimums[keyword]; !had || now.Minimums[keyword] > limit {
			problems = append(problems, fmt.Sprintf("%s narrowed to %v", keyword, now.Minimums[keyword]))
		}
	}
	for _, keyword := range slices.Sorted(maps.Keys(now.Maximums)) {
		if limit, had := was.Maximums[keyword]; !had || now.Maximums[keyword] < limit {
			problems = append(problems, fmt.Sprintf("%s narrowed to %v", keyword, now.Maximums[keyword]))
		}
	}
	for _, restriction := range without(now.Restrictions, was.Restrictions) {
		problems = append(problems, "new restriction: "+restriction)
	}
	for _, feature := range without(was.Features, now.Features) {
		problems = append(problems, "lost "+feature)
	}
	return problems
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}
