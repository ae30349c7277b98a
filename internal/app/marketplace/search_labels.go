package marketplace

import (
	"slices"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/health"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
)

// HealthGrades are the values of the health filter, best first.
var HealthGrades = []string{string(health.Healthy), string(health.Degraded), string(health.Failing), string(health.NoData)}

// facetKind is one of the ways to narrow a search.
type facetKind uint8

const (
	byCategory facetKind = iota
	byTag
	byTeam
	byKind
	byPrice
	byHealth
	facetKinds
)

type priceBand struct {
	value, label string
	from, below  money.Amount
}

// priceBands go by the price of one unit.
var priceBands = []priceBand{
	{"free", "Free", 0, 1},
	{"paid", "Paid", 1, money.Max + 1},
	{"under_0.01", "Under 0.01", 1, money.Cent},
	{"0.01_to_0.10", "0.01 to 0.10", money.Cent, 10 * money.Cent},
	{"0.10_to_1", "0.10 to 1.00", 10 * money.Cent, money.Unit},
	{"1_and_up", "1.00 and up", money.Unit, money.Max + 1},
}

var kinds = []manifest.Kind{manifest.Python, manifest.HTTP, manifest.MCP, manifest.WASM, manifest.Steps, manifest.Instructions}

// filters gives the value that is asked of each facet, in lower case, or "" for any.
func (q Search) filters() (chosen [facetKinds]string, err error) {
	for kind, value := range [...]string{byCategory: q.Category, byTag: q.Tag, byTeam: q.Team, byKind: q.Kind, byPrice: q.Price, byHealth: q.Health} {
		chosen[kind] = strings.ToLower(strings.TrimSpace(value))
	}
	for _, fixed := range []struct {
		field  string
		kind   facetKind
		values []string
	}{
		{"kind", byKind, mapped(kinds, func(k manifest.Kind) string { return string(k) })},
		{"price", byPrice, mapped(priceBands, func(b priceBand) string { return b.value })},
		{"health", byHealth, HealthGrades},
	} {
		if value := chosen[fixed.kind]; value != "" && !slices.Contains(fixed.values, value) {
			return chosen, fault.Field(fixed.field, "The %s is one of %s.", fixed.field, strings.Join(fixed.values, ", "))
		}
	}
	return chosen, nil
}

func mapped[T, U any](values []T, convert func(T) U) []U {
	out := make([]U, len(values))
	for i, value := range values {
		out[i] = convert(value)
	}
	return out
}

// labels numbers the values of all facets, so that a search counts into an array.
type labels struct {
	numbers map[labelKey]label
	facets  []Facet // by label.number
	kinds   []facetKind
	grades  []label // as in HealthGrades
}

type labelKey struct {
	kind  facetKind
	value string
}

type label struct {
	number int32
	kind   facetKind
}

// newLabels numbers prices and grades first, which is the order that they are shown in.
func newLabels() labels {
	l := labels{numbers: map[labelKey]label{}}
	for _, band := range priceBands {
		l.of(byPrice, band.value, band.label)
	}
	for _, grade := range HealthGrades {
		l.grades = append(l.grades, l.of(byHealth, grade, strings.ToUpper(grade[:1])+strings.ReplaceAll(grade[1:], "_", " ")))
	}
	return l
}

func (l *labels) of(kind facetKind, value, shown string) label {
	key := labelKey{kind, strings.ToLower(value)}
	found, ok := l.numbers[key]
	if !ok {
		found = label{int32(len(l.facets)), kind} //nolint:gosec // Memory runs out long before two billion labels.
		l.numbers[key], l.facets, l.kinds = found, append(l.facets, Facet{}), append(l.kinds, kind)
	}
	l.facets[found.number] = Facet{Value: value, Label: shown}
	return found
}

// on returns a card's labels, other than its health.
func (l *labels) on(card *Card) (all []label) {
	add := func(kind facetKind, value, shown string) {
		if value == "" {
			return
		}
		if found := l.of(kind, value, shown); !slices.Contains(all, found) {
			all = append(all, found)
		}
	}
	add(byCategory, card.Category, card.Category)
	add(byTeam, card.Team, card.TeamName)
	add(byKind, string(card.Kind), string(card.Kind))
	for _, tag := range card.Tags {
		add(byTag, tag, tag)
	}
	for _, band := range priceBands {
		if band.from <= card.Price.Each && card.Price.Each < band.below {
			add(byPrice, band.value, band.label)
		}
	}
	return all
}
