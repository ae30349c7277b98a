package compare

import (
	"slices"
)

const (
	maxGaps = 200
	// discriminatorDepth is how deep to look for the field that tells two branches of "oneOf" apart.
	discriminatorDepth = 2
)

// prover shows that all that one version accepts (the subject) fits the other (the target), or
// lists the gaps in the proof.
type prover struct {
	budget      *budget
	targetIsNew bool
	// lenient leaves out the values that use a name which the old version did not declare.
	lenient bool
	known   map[question][]gap
	// assumed lists the questions answered "no gaps", perhaps on the strength of one still open.
	assumed []question
}

type question struct {
	subject, old string
	target       *node
}

func newProver(b *budget, targetIsNew, lenient bool) *prover {
	return &prover{budget: b, targetIsNew: targetIsNew, lenient: lenient, known: map[question][]gap{}}
}

// gaps compares the two versions of one place in a value. Old holds every subschema of the old
// version that may apply there, whichever branches are taken.
func (p *prover) gaps(subject nodes, target *node, old nodes) (gaps []gap) {
	defer p.budget.descend()()
	p.budget.spend(len(subject) + len(old))
	if target == nil || target.unlimited() {
		return nil
	}
	q := question{subject.key(), old.key(), target}
	if known, ok := p.known[q]; ok {
		return known
	}
	// A question can only come up again for a value inside this one, so by induction it may be assumed.
	mark := len(p.assumed)
	p.known[q], p.assumed = nil, append(p.assumed, q)
	if len(subject) == 1 && same(p.budget, subject[0], target) {
		return nil
	}
	old = old.with(p.budget, sameValueKeywords...)
	for _, s := range shapes(p.budget, subject) {
		gaps = p.merge(gaps, p.fit(s, target, old))
	}
	if gaps != nil {
		for _, doubtful := range p.assumed[mark:] {
			delete(p.known, doubtful)
		}
		p.known[q], p.assumed = gaps, p.assumed[:mark]
	}
	return gaps
}

func (p *prover) merge(gaps, more []gap) []gap {
	for _, g := range more {
		p.budget.spend(1 + len(gaps)/16)
		if len(gaps) < maxGaps && !slices.Contains(gaps, g) {
			gaps = append(gaps, g)
		}
	}
	return gaps
}

// fit lists why a value of the shape might not fit the target.
func (p *prover) fit(s shape, target *node, old nodes) (gaps []gap) {
	defer p.budget.descend()()
	for _, t := range (nodes{target}).with(p.budget, "$ref", "allOf") {
		p.budget.spend(len(s.parts))
		if t.kinds&s.kind == 0 || s.unlistedIn(t) {
			return []gap{p.misfit(s, t)}
		}
		gaps = p.merge(gaps, slices.Concat(p.scalarGaps(s, t), p.opaqueGaps(s, t), p.choiceGaps(s, t, old)))
		switch s.kind {
		case objectKind:
			gaps = p.merge(gaps, p.objectGaps(s, t, old))
		case arrayKind:
			oldItems := old.subs("prefixItems", "items", "additionalItems", "contains", "unevaluatedItems")
			gaps = p.merge(gaps, p.within("*", s, t, p.gaps(s.parts.collect((*node).everyItem), t.everyItem(), oldItems)))
		}
	}
	return gaps
}

// misfit is the gap for a shape that the target's type or list of values leaves out.
func (p *prover) misfit(s shape, t *node) gap {
	switch {
	case t.kinds == 0:
		return p.gap(s, t, presence, "allowed")
	case t.kinds&s.kind == 0:
		return p.gap(s, t, possibility, kindWords[s.kind])
	case s.key != "":
		return p.gap(s, t, possibility, show(s.value))
	}
	return p.gap(s, t, duty, "be one of a list of values")
}

func (p *prover) choiceGaps(s shape, t *node, old nodes) (gaps []gap) {
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if !t.has(keyword) || p.shares(s, t, keyword) {
			continue
		}
		branches := slices.DeleteFunc(t.subs(keyword), func(branch *node) bool { return s.apart(p.budget, branch, discriminatorDepth) })
		switch {
		case len(branches) == 0 && s.kind == objectKind:
			gaps = append(gaps, p.gap(s, t, possibility, "a kind of object that "+keyword+" lists"))
		case len(branches) == 0 && s.key == "":
			gaps = append(gaps, p.gap(s, t, possibility, kindWords[s.kind]))
		case len(branches) == 0:
			gaps = append(gaps, p.gap(s, t, possibility, show(s.value)))
		case len(branches) > 1 && keyword == "oneOf":
			// A value that fits two branches is refused.
			gaps = append(gaps, p.gap(s, t, unproven, keyword))
		default:
			gaps = append(gaps, p.nearest(s, branches, old)...)
		}
	}
	return gaps
}

// nearest returns the gaps of the branch that has fewest.
func (p *prover) nearest(s shape, branches, old nodes) (fewest []gap) {
	for _, branch := range branches {
		gaps := p.fit(s, branch, old)
		if len(gaps) == 0 {
			return nil
		}
		if fewest == nil || len(gaps) < len(fewest) {
			fewest = gaps
		}
	}
	return fewest
}

// shares reports whether one part of the shape has the very rules that t has under the keywords.
func (p *prover) shares(s shape, t *node, keywords ...string) bool {
	return slices.ContainsFunc(s.parts, func(part *node) bool {
		return !slices.ContainsFunc(keywords, func(keyword string) bool { return !same(p.budget, part.rules[keyword], t.rules[keyword]) })
	})
}

// opaqueRules are the groups of keywords that are only known to be safe when they have not changed.
// A group applies if its first keyword is there.
var opaqueRules = []struct {
	kinds    kinds
	keywords []string
}{
	{allKinds, []string{"not"}},
	{allKinds, []string{"if", "then", "else"}},
	{arrayKind, []string{"contains", "minContains", "maxContains"}},
	{arrayKind, []string{"prefixItems", "items"}},
	{objectKind, []string{"patternProperties", "additionalProperties"}},
	{objectKind, []string{"propertyNames"}},
	{objectKind, []string{"dependencies"}},
	{objectKind, []string{"dependentRequired"}},
	{objectKind, []string{"dependentSchemas"}},
}

func (p *prover) opaqueGaps(s shape, t *node) (gaps []gap) {
	// Drafts differ in which of these keywords they know.
	kept := func(keywords ...string) bool {
		return p.shares(s, t, keywords...) && s.parts[0].doc.draft == t.doc.draft
	}
	for _, rule := range opaqueRules {
		if rule.kinds&s.kind != 0 && t.has(rule.keywords[0]) && !kept(rule.keywords...) {
			gaps = append(gaps, p.gap(s, t, unproven, rule.keywords[0]))
		}
	}
	if _, tuple := t.rules["items"].(nodes); tuple && s.kind == arrayKind && !kept("items", "additionalItems") {
		gaps = append(gaps, p.gap(s, t, unproven, "items"))
	}
	// What these two forbid depends on all that stands beside them.
	keyword := map[kinds]string{objectKind: "unevaluatedProperties", arrayKind: "unevaluatedItems"}[s.kind]
	if t.has(keyword) && !slices.ContainsFunc(s.parts, func(part *node) bool { return same(p.budget, part, t) }) {
		gaps = append(gaps, p.gap(s, t, unproven, keyword))
	}
	return gaps
}
