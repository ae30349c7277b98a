package compare

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"unicode/utf8"
)

// limit is a keyword that bounds a number, or the size of another value.
type limit struct {
	keyword string
	kinds   kinds
	// sign is 1 for a lower bound and -1 for an upper one.
	sign      int
	exclusive bool
	phrase    string
}

var limits = []limit{
	{"minimum", numberKinds, 1, false, "be at least %s"},
	{"exclusiveMinimum", numberKinds, 1, true, "be more than %s"},
	{"maximum", numberKinds, -1, false, "be at most %s"},
	{"exclusiveMaximum", numberKinds, -1, true, "be less than %s"},
	{"minLength", stringKind, 1, false, "have a length of at least %s"},
	{"maxLength", stringKind, -1, false, "have a length of at most %s"},
	{"minItems", arrayKind, 1, false, "have a length of at least %s"},
	{"maxItems", arrayKind, -1, false, "have a length of at most %s"},
	{"minProperties", objectKind, 1, false, "have %s or more fields"},
	{"maxProperties", objectKind, -1, false, "have %s or fewer fields"},
}

// hints must stay as they are. The gateway enforces only the first, but a skill may rely on any.
var hints = []struct {
	keyword string
	kinds   kinds
}{{"pattern", stringKind}, {"format", stringKind | numberKinds}, {"contentEncoding", stringKind}, {"contentMediaType", stringKind}}

// scalarGaps checks the target's keywords that hold no subschema.
func (p *prover) scalarGaps(s shape, t *node) (gaps []gap) {
	for _, l := range limits {
		if bound, ok := t.rules[l.keyword].(number); ok && l.kinds&s.kind != 0 {
			p.budget.spend(len(s.parts) * (4 + bound.exact.Num().BitLen()/64 + bound.exact.Denom().BitLen()/64))
			if !s.keeps(l, bound.exact) {
				gaps = append(gaps, p.gap(s, t, duty, fmt.Sprintf(l.phrase, bound.written)))
			}
		}
	}
	if step, ok := t.rules["multipleOf"].(number); ok && s.kind&numberKinds != 0 && !s.multipleOf(step.exact) {
		gaps = append(gaps, p.gap(s, t, duty, "be a multiple of "+step.written))
	}
	for _, hint := range hints {
		if value := t.rules[hint.keyword]; value != nil && hint.kinds&s.kind != 0 {
			p.budget.spend(weight(value))
			if !p.shares(s, t, hint.keyword) {
				gaps = append(gaps, p.gap(s, t, duty, fmt.Sprintf("match the %s %s", hint.keyword, show(value))))
			}
		}
	}
	if s.kind == arrayKind && t.has("uniqueItems") && !p.shares(s, t, "uniqueItems") {
		gaps = append(gaps, p.gap(s, t, duty, "have no repeated items"))
	}
	return gaps
}

// keeps reports whether every value of the shape is within a bound.
func (s shape) keeps(want limit, bound *big.Rat) bool {
	whole := s.kind != fractionKind
	wanted := newEdge(bound, want.sign, want.exclusive, whole)
	if size := s.size(); size != nil {
		return newEdge(size, want.sign, false, whole).within(wanted)
	}
	if s.kind&numberKinds == 0 && want.sign > 0 && bound.Sign() == 0 {
		return true
	}
	return slices.ContainsFunc(limits, func(l limit) bool {
		return l.kinds == want.kinds && l.sign == want.sign && slices.ContainsFunc(s.parts, func(part *node) bool {
			own, ok := part.rules[l.keyword].(number)
			return ok && newEdge(own.exact, l.sign, l.exclusive, whole).within(wanted)
		})
	})
}

// size is what limits measure in a shape that is one value, or else nil.
func (s shape) size() *big.Rat {
	switch value := s.value.(type) {
	case json.Number:
		return newNumber(value).exact
	case string:
		return big.NewRat(int64(utf8.RuneCountInString(value)), 1)
	case []any:
		return big.NewRat(int64(len(value)), 1)
	case map[string]any:
		return big.NewRat(int64(len(value)), 1)
	}
	return nil
}

func (s shape) multipleOf(step *big.Rat) bool {
	divides := func(n *big.Rat) bool { return step.Sign() != 0 && new(big.Rat).Quo(n, step).IsInt() }
	if value := s.size(); value != nil {
		return divides(value)
	}
	return s.kind == integerKind && divides(big.NewRat(1, 1)) || slices.ContainsFunc(s.parts, func(part *node) bool {
		own, ok := part.rules["multipleOf"].(number)
		return ok && divides(own.exact)
	})
}

// edge is a lower bound. An upper bound is held as the lower bound of the negated value.
type edge struct {
	at        *big.Rat
	exclusive bool
}

// newEdge moves a bound on whole numbers to the first one allowed, so that "more than 0" is "at least 1".
func newEdge(bound *big.Rat, sign int, exclusive, whole bool) edge {
	at := new(big.Rat).Set(bound)
	if sign < 0 {
		at.Neg(at)
	}
	if whole && (exclusive || !at.IsInt()) {
		floor := new(big.Int).Div(at.Num(), at.Denom())
		return edge{at: at.SetInt(floor.Add(floor, big.NewInt(1)))}
	}
	return edge{at, exclusive}
}

func (e edge) within(outer edge) bool {
	order := e.at.Cmp(outer.at)
	return order > 0 || order == 0 && (e.exclusive || !outer.exclusive)
}
