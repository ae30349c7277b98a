package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// emptyName stands for the property "" in the library's locations. No escaped name spells this.
const emptyName = "~e"

// problem is one thing wrong with one value. Its phrase completes "It …".
type problem struct {
	path    string
	keyword string
	phrase  string
	// types or values is what a failed "type", "const" or "enum" would have accepted.
	types  []string
	values []any
}

func (c *checker) details(failure *jsonschema.ValidationError, root any) []fault.Detail {
	problems := c.problems(failure, root)
	if len(problems) == 0 {
		problems = []problem{{phrase: "does not fit the schema"}}
	}
	details := make([]fault.Detail, len(problems))
	for i, p := range problems {
		subject := "The value"
		if tokens := Tokens(p.path); len(tokens) > 0 {
			subject = fmt.Sprintf("%q", text.Clip(strings.Join(tokens, "."), 80))
		}
		details[i] = fault.Detail{Path: text.Clip(p.path, 300), Message: subject + " " + text.Clip(p.phrase, 500) + "."}
	}
	return details
}

// problems flattens the library's tree of errors, in a stable order.
func (c *checker) problems(failure *jsonschema.ValidationError, root any) []problem {
	path := plainPointer(strings.ReplaceAll(failure.InstanceLocation, emptyName, ""))
	s, keyword := c.locate(failure.AbsoluteKeywordLocation)
	var found []problem
	switch {
	case len(failure.Causes) == 0 || keyword == "minContains":
		found = describe(s, keyword, path, lookup(root, path), failure.Message)
		if strings.Contains(strings.ReplaceAll(failure.KeywordLocation, "/properties/propertyNames", ""), "/propertyNames") {
			found = []problem{{path: path, phrase: "is not an allowed name for a field"}}
		}
	case keyword == "anyOf" || keyword == "oneOf":
		branches := make([][]problem, len(failure.Causes))
		for i, cause := range failure.Causes {
			branches[i] = c.problems(cause, root)
		}
		found = choose(branches, path, lookup(root, path))
	default:
		for _, cause := range failure.Causes {
			found = append(found, c.problems(cause, root)...)
		}
	}
	slices.SortFunc(found, func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.phrase, b.phrase))
	})
	found = slices.CompactFunc(found, func(a, b problem) bool { return a.path == b.path && a.phrase == b.phrase })
	return found[:min(len(found), maxDetails)]
}

// locate splits a location into the subschema and the keyword within it.
func (c *checker) locate(location string) (*jsonschema.Schema, string) {
	for end := len(location); end > 0; end = strings.LastIndex(location[:end], "/") {
		if p, ok := c.parts[location[:end]]; ok {
			return p.schema, strings.TrimPrefix(location[end:], "/")
		}
	}
	return nil, ""
}

// choose explains a value that fits no alternative, by the one that it was evidently meant for.
func choose(branches [][]problem, path string, v any) []problem {
	var types []string
	branches = slices.DeleteFunc(branches, func(branch []problem) bool {
		i := slices.IndexFunc(branch, func(p problem) bool { return p.path == path && p.keyword == "type" })
		if i >= 0 {
			types = append(types, branch[i].types...)
		}
		return i >= 0
	})
	if len(branches) == 0 {
		return []problem{wrongType(path, types, v)}
	}
	// A field with fixed values, such as "kind", tells alternatives apart.
	var tags []problem
	meant := slices.DeleteFunc(slices.Clone(branches), func(branch []problem) bool {
		i := slices.IndexFunc(branch, func(p problem) bool {
			return p.values != nil && strings.Count(p.path, "/") <= strings.Count(path, "/")+1
		})
		if i >= 0 {
			tags = append(tags, branch[i])
		}
		return i >= 0
	})
	switch {
	case len(branches) == 1:
		return branches[0]
	case len(meant) == 1:
		return meant[0]
	case len(meant) > 1:
		branches = meant
	case !slices.ContainsFunc(tags, func(p problem) bool { return p.path != tags[0].path }):
		var values []any
		for _, tag := range tags {
			values = append(values, tag.values...)
		}
		return []problem{wrongValue(tags[0].path, values)}
	}
	return []problem{{path: path, phrase: "fits none of the allowed forms: either " + alternatives(branches, path)}}
}

func alternatives(branches [][]problem, path string) string {
	var forms []string
	for _, branch := range branches[:min(len(branches), 5)] {
		var needs []string
		for _, p := range branch[:min(len(branch), 3)] {
			subject := "it"
			if inner, ok := strings.CutPrefix(p.path, path+"/"); ok {
				subject = fmt.Sprintf("%q", text.Clip(strings.Join(Tokens("/"+inner), "."), 60))
			}
			needs = append(needs, subject+" "+text.Clip(p.phrase, 200))
		}
		forms = append(forms, strings.Join(needs, " and "))
	}
	return strings.Join(forms, "; or ")
}
