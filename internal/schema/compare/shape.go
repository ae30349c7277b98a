package compare

import (
	"slices"
)

// shape is a set of values of one kind that fit all of some subschemas. It may be larger than what
// the subschemas accept, since rules that are not understood are left out, but is never smaller.
type shape struct {
	parts nodes
	kind  kinds
	// key is the canonical form of value, if the shape is that value alone.
	key   string
	value any
}

var (
	nullValues    = map[string]any{canonical(nil): nil}
	booleanValues = map[string]any{canonical(false): false, canonical(true): true}
)

// shapes splits what all the nodes accept by alternative, by kind and by listed value.
func shapes(b *budget, all nodes) []shape { return splitChoices(b, all, 0) }

// splitChoices picks a branch of each "anyOf" and "oneOf", after the first few that are already made.
func splitChoices(b *budget, all nodes, made int) (found []shape) {
	defer b.descend()()
	// The order of parts holds as branches are added, so "made" keeps its meaning.
	parts := all.with(b, "$ref", "allOf")
	possible := allKinds
	var choices []nodes
	for _, part := range parts {
		possible &= part.kinds
		for _, keyword := range []string{"anyOf", "oneOf"} {
			if part.has(keyword) {
				choices = append(choices, part.subs(keyword))
			}
		}
	}
	if possible == 0 || made == len(choices) {
		return splitKinds(b, parts, possible)
	}
	for _, branch := range choices[made] {
		found = append(found, splitChoices(b, slices.Concat(parts, nodes{branch}), made+1)...)
	}
	return found
}

func splitKinds(b *budget, parts nodes, possible kinds) (found []shape) {
	addValues := func(values map[string]any) {
		for _, key := range sortedKeys(values) {
			b.spend(len(parts) + weight(values[key]))
			s := shape{parts: parts, kind: kindOf(values[key]), key: key, value: values[key]}
			if possible&s.kind != 0 && !slices.ContainsFunc(parts, s.unlistedIn) {
				found = append(found, s)
			}
		}
	}
	if i := slices.IndexFunc(parts, func(n *node) bool { return n.values != nil }); i >= 0 {
		addValues(parts[i].values)
		return found
	}
	addValues(nullValues)
	addValues(booleanValues)
	for kind := integerKind; kind <= objectKind; kind <<= 1 {
		if possible&kind != 0 {
			found = append(found, shape{parts: parts, kind: kind})
		}
	}
	return found
}

// unlistedIn reports whether n lists its values and the shape may hold another.
func (s shape) unlistedIn(n *node) bool {
	_, listed := n.values[s.key]
	return n.values != nil && !listed
}

// property lists the subschemas that the shape's values obey under a name.
func (s shape) property(name string) nodes {
	return s.parts.collect(func(n *node) *node {
		if property := n.properties()[name]; property != nil {
			return property
		}
		return n.everyOther()
	})
}

// apart reports whether no value of the shape can fit n. It looks so many objects deep for a
// field that tells them apart.
func (s shape) apart(b *budget, n *node, depth int) bool {
	defer b.descend()()
	return slices.ContainsFunc(nodes{n}.with(b, "$ref", "allOf"), func(part *node) bool {
		if part.kinds&s.kind == 0 || s.key != "" && s.unlistedIn(part) {
			return true
		}
		if part.values != nil && s.key == "" {
			b.spend(len(part.values))
			return !slices.ContainsFunc(sortedKeys(part.values), func(key string) bool { return kindOf(part.values[key]) == s.kind })
		}
		return s.kind == objectKind && depth > 0 && slices.ContainsFunc(sortedKeys(part.properties()), func(name string) bool {
			b.spend(len(s.parts))
			return (s.parts.require(name) || part.required[name]) &&
				!slices.ContainsFunc(shapes(b, s.property(name)), func(inner shape) bool {
					return !inner.apart(b, part.properties()[name], depth-1)
				})
		})
	})
}
