package fakeaws

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// fields maps a filter's name to the values that it is matched against.
type fields[T any] map[string]func(T) []string

// selection is what EC2's Describe inputs have in common.
type selection struct {
	ids        []string
	filters    []types.Filter
	maxResults *int32
	token      *string
}

// filter is a compiled types.Filter.
type filter[T any] struct {
	name     string
	read     func(T) []string
	literals []string
	patterns []*regexp.Regexp
}

func describe[T resource](r *request, t *table[T], known fields[T], sel selection) ([]T, *string, error) {
	filters, err := compileFilters(sel.filters, func(name string) func(T) []string { return resourceReader(known, name) })
	if err != nil {
		return nil, nil, err
	}
	if sel.maxResults != nil && len(sel.ids) > 0 {
		return nil, nil, fail("InvalidParameterCombination", "IDs cannot be used with the parameter MaxResults")
	}
	most := int32(1000)
	if t.kind == "rtb" {
		most = 100
	}
	if size := valueOr(sel.maxResults, most); size < 5 || size > most {
		return nil, nil, fail("InvalidParameterValue", "MaxResults must be between 5 and %d", most)
	}
	keep := func(id string) bool { return !r.lagging(t.items[id].base()) && matchAll(filters, t.items[id]) }
	for _, id := range sel.ids {
		if _, err := t.find(r, id, true); err != nil {
			return nil, nil, err
		}
	}
	ids := sortedSet(sel.ids)
	if len(ids) == 0 {
		ids = t.candidates(filters)
	}
	var next *string
	var ok bool
	if len(sel.ids) > 0 || t.kind == "eipalloc" { // These replies are never paged.
		ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !keep(id) })
	} else if ids, next, ok = r.page(ids, sel.token, int(aws.ToInt32(sel.maxResults)), keep); !ok {
		return nil, nil, fail("InvalidPaginationToken", "The pagination token is not valid")
	}
	return convert(ids, func(id string) T { return t.items[id] }), next, nil
}

// candidates returns the shortest sorted list of ids that the index knows to contain every match.
func (t *table[T]) candidates(filters []filter[T]) []string {
	best := t.index[indexKey{}]
	for _, f := range filters {
		name := strings.TrimPrefix(f.name, "attachment.")
		byID := name == t.kind+"-id"
		if len(f.patterns) > 0 || !byID && name != "vpc-id" && name != "tag-key" && !strings.HasPrefix(name, "tag:") {
			continue
		}
		var lists [][]string
		count := 0
		for _, value := range f.literals {
			list := t.index[indexKey{name, value}]
			if _, ok := t.items[value]; ok && byID {
				list = []string{value}
			}
			lists, count = append(lists, list), count+len(list)
		}
		if count < len(best) && len(lists) == 1 {
			best = lists[0]
		} else if count < len(best) {
			best = sortedSet(slices.Concat(lists...))
		}
	}
	return best
}

func resourceReader[T resource](known fields[T], name string) func(T) []string {
	if key, ok := strings.CutPrefix(name, "tag:"); ok {
		return func(item T) []string {
			if value, ok := item.base().tags[key]; ok {
				return []string{value}
			}
			return nil
		}
	}
	switch name {
	case "tag-key":
		return func(item T) []string { return slices.Collect(maps.Keys(item.base().tags)) }
	case "tag-value":
		return func(item T) []string { return slices.Collect(maps.Values(item.base().tags)) }
	}
	return known[name]
}

func compileFilters[T any](given []types.Filter, reader func(name string) func(T) []string) ([]filter[T], error) {
	var filters []filter[T]
	count := 0
	for _, g := range given {
		f := filter[T]{name: aws.ToString(g.Name), read: reader(aws.ToString(g.Name))}
		if f.read == nil {
			return nil, fail("InvalidParameterValue", "The filter '%s' is invalid", f.name)
		}
		if len(g.Values) == 0 {
			return nil, fail("InvalidParameterValue", "The filter '%s' needs a value", f.name)
		}
		if count += len(g.Values); count > 200 {
			return nil, fail("FilterLimitExceeded", "The maximum number of filter values specified on a single call is 200")
		}
		for _, value := range g.Values {
			f.accept(value)
		}
		filters = append(filters, f)
	}
	return filters, nil
}

// accept adds a value, in which * and ? are wildcards unless a backslash precedes them.
func (f *filter[T]) accept(value string) {
	var literal, pattern strings.Builder
	wild, escaped := false, false
	for i, c := range value {
		switch {
		case !escaped && c == '\\' && i < len(value)-1:
			escaped = true
		case !escaped && (c == '*' || c == '?'):
			wild = true
			pattern.WriteString("." + string(c)) // EC2's ? matches zero or one character.
		default:
			escaped = false
			literal.WriteRune(c)
			pattern.WriteString(regexp.QuoteMeta(string(c)))
		}
	}
	if wild {
		f.patterns = append(f.patterns, regexp.MustCompile("(?s)^"+pattern.String()+"$"))
	} else {
		f.literals = append(f.literals, literal.String())
	}
}

func (f *filter[T]) matches(value string) bool {
	return slices.Contains(f.literals, value) ||
		slices.ContainsFunc(f.patterns, func(p *regexp.Regexp) bool { return p.MatchString(value) })
}

func matchAll[T any](filters []filter[T], item T) bool {
	for _, f := range filters {
		if !slices.ContainsFunc(f.read(item), f.matches) {
			return false
		}
	}
	return true
}

// one is a field's only value; an empty one matches nothing.
func one(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

func ownID[T resource](item T) []string { return one(item.base().id) }

func ownVPC[T resource](item T) []string { return one(item.base().vpcID) }

func always[T any](value string) func(T) []string { return func(T) []string { return one(value) } }
