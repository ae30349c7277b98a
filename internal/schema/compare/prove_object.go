package compare

import (
	"slices"

	"skillyard/internal/schema"
)

func (p *prover) objectGaps(s shape, t *node, old nodes) (gaps []gap) {
	for _, name := range sortedKeys(t.required) {
		p.budget.spend(len(s.parts))
		if !s.parts.require(name) {
			g := p.gap(s, t, status, "required")
			if property := s.parts.collect(func(n *node) *node { return n.properties()[name] }); !p.targetIsNew && property != nil {
				g.pointer = property[0].pointer
			} else if p.targetIsNew && t.properties()[name] != nil {
				g.pointer = t.properties()[name].pointer
			}
			gaps = append(gaps, p.within(name, s, t, []gap{g})...)
		}
	}
	oldNamed := old.byName(p.budget)
	oldUnnamed := old.subs("patternProperties", "additionalProperties", "unevaluatedProperties")
	named := slices.Concat(s.parts, nodes{t}).byName(p.budget)
	for _, name := range sortedKeys(named) {
		p.budget.spend(len(s.parts) + len(old))
		target := t.properties()[name]
		if target == nil {
			target = t.sub("additionalProperties")
		}
		if p.lenient && oldNamed[name] == nil && !old.require(name) && p.silentOnOthers(s, t) {
			continue
		}
		gaps = p.merge(gaps, p.within(name, s, t, p.gaps(s.property(name), target, slices.Concat(oldNamed[name], oldUnnamed))))
	}
	for _, name := range sortedKeys(oldNamed) {
		if named[name] == nil {
			oldUnnamed = append(oldUnnamed, oldNamed[name]...)
		}
	}
	others := p.gaps(s.parts.collect((*node).everyOther), t.everyOther(), oldUnnamed)
	if others != nil && t.everyOther().kinds == 0 {
		return append(gaps, p.gap(s, t, duty, "have only the declared fields"))
	}
	return p.merge(gaps, p.within("*", s, t, others))
}

// silentOnOthers reports whether the old version gave undeclared names no meaning: it took anything
// under them, or nothing. One that gave them a type is a map, whose users may rely on any name.
func (p *prover) silentOnOthers(s shape, t *node) bool {
	old := nodes{t}
	if p.targetIsNew {
		old = s.parts
	}
	return !slices.ContainsFunc(old, func(n *node) bool {
		others := n.sub("additionalProperties")
		return n.has("patternProperties") || others != nil && others.kinds != 0 && !others.unlimited()
	})
}

// within moves the gaps of a property or item to the value that holds it.
func (p *prover) within(name string, s shape, t *node, inner []gap) (gaps []gap) {
	for _, g := range inner {
		g.path = schema.Child("", name) + g.path
		p.budget.spend(1 + len(g.path)/16)
		if g.pointer == "" {
			g.pointer = p.pointer(s, t)
		}
		gaps = append(gaps, g)
	}
	return gaps
}
