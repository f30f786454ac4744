package iam

import (
	"regexp"
	"strings"
)

// covers reports that a pattern matches all that another matches. In both, * is any text and ? any character.
func covers(wide, narrow string) bool {
	return walk(wide, narrow, func(w, n byte) bool { return w == n || w == '?' && n != '*' }, false)
}

// overlaps reports that some text matches both patterns.
func overlaps(a, b string) bool {
	return walk(a, b, func(x, y byte) bool { return x == y || x == '?' || y == '?' }, true)
}

// walk reports that both patterns can be read to their ends in step. A * in a takes up any part of b,
// and if mutual the reverse is true too.
func walk(a, b string, same func(x, y byte) bool, mutual bool) bool {
	reached, next := make([]bool, len(b)+1), make([]bool, len(b)+1)
	reached[0] = true
	for i := 0; ; i++ {
		for j := range reached {
			if !reached[j] {
				continue
			}
			inA, inB := i < len(a), j < len(b)
			star := inA && a[i] == '*' || mutual && inB && b[j] == '*'
			if star && inB {
				reached[j+1] = true
			}
			if star && inA {
				next[j] = true
			}
			if inA && inB && same(a[i], b[j]) {
				next[j+1] = true
			}
		}
		if i == len(a) {
			return reached[len(b)]
		}
		reached, next = next, reached
		clear(next)
	}
}

const arnParts = 6

// compareARNs applies a comparison to each part of two ARN patterns. A * that ends a short one stands for the rest.
func compareARNs(compare func(a, b string) bool, a, b string) bool {
	partsA, partsB := splitARN(a), splitARN(b)
	if len(partsA) < arnParts || len(partsB) < arnParts {
		return false
	}
	for i := range arnParts {
		if !compare(partsA[i], partsB[i]) {
			return false
		}
	}
	return true
}

func splitARN(pattern string) []string {
	parts := strings.SplitN(pattern, ":", arnParts)
	for len(parts) < arnParts && strings.HasSuffix(pattern, "*") {
		parts = append(parts, "*")
	}
	return parts
}

var policyVariable = regexp.MustCompile(`\$\{[^}]*\}`)

// reach is how much of something a statement applies to.
type reach int

const (
	none reach = iota
	some
	all
)

// reachOf is how much of a resource pattern the widest of a statement's patterns matches.
func reachOf(patterns values, resource string) (widest reach) {
	for _, pattern := range patterns {
		if compareARNs(covers, pattern, resource) {
			return all
		}
		if compareARNs(overlaps, policyVariable.ReplaceAllString(pattern, "*"), resource) {
			widest = some
		}
	}
	return widest
}
