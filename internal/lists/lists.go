// Package lists has the few functions on slices that the standard library lacks. None changes its argument.
package lists

import (
	"cmp"
	"slices"
)

// First returns a pointer to the first item that matches, or nil.
func First[T any](list []T, matches func(T) bool) *T {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return &list[i]
	}
	return nil
}

// Filter returns the items that match.
func Filter[T any](list []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !matches(item) })
}

// Without returns the items that are not among the others.
func Without[T comparable](list, others []T) []T {
	return Filter(list, func(item T) bool { return !slices.Contains(others, item) })
}

// Map converts each item. It returns nil for an empty list, which the SDK leaves out of a request.
func Map[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}

// SortedSet returns the items in order and without repeats. It returns nil for an empty list.
func SortedSet[T cmp.Ordered](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}
