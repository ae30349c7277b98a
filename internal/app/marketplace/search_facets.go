package marketplace

import (
	"cmp"
	"slices"

	"skillyard/internal/search"
)

// Facet is one value of a filter, and how many results have it. Label is the value for people to read.
type Facet struct {
	Value string
	Label string
	Count int
}

// maxTags bounds the one facet that publishers can fill with anything. The commonest are kept.
const maxTags = 50

// facetCount applies one search's filters, and counts its facets.
type facetCount struct {
	labels *labels
	// filtered has a bit for each facet that is filtered on, and wanted is that filter's label.
	filtered uint8
	wanted   [facetKinds]int32
	counts   []int
}

func (l *labels) newCount(chosen [facetKinds]string) *facetCount {
	c := &facetCount{labels: l, counts: make([]int, len(l.facets))}
	for kind := range facetKinds {
		c.wanted[kind] = -1
		if chosen[kind] != "" {
			c.filtered |= 1 << kind
		}
		if found, ok := l.numbers[labelKey{kind, chosen[kind]}]; ok {
			c.wanted[kind] = found.number
		}
	}
	return c
}

// add reports whether a card passes every filter. One that fails a single filter still counts in that facet.
func (c *facetCount) add(labelled []label, grade string) bool {
	both := [...][]label{labelled, c.labels.grades[slices.Index(HealthGrades, grade):][:1]}
	failed := c.filtered
	for _, some := range both {
		for _, l := range some {
			if c.wanted[l.kind] == l.number {
				failed &^= 1 << l.kind
			}
		}
	}
	for _, some := range both {
		for _, l := range some {
			if failed&^(1<<l.kind) == 0 {
				c.counts[l.number]++
			}
		}
	}
	return failed == 0
}

// report leaves out what no visible card has, or a value would betray a hidden one.
func (c *facetCount) report(found *Found) {
	lists := [facetKinds]*[]Facet{
		byCategory: &found.Categories, byTag: &found.Tags, byTeam: &found.Teams, byKind: &found.Kinds, byPrice: &found.Prices, byHealth: &found.Healths,
	}
	commonestFirst := func(a, b Facet) int {
		if a.Count != b.Count {
			return b.Count - a.Count
		}
		return cmp.Compare(a.Value, b.Value)
	}
	tags := search.NewTop(maxTags, commonestFirst)
	var chosenTag Facet
	for number, count := range c.counts {
		if count == 0 {
			continue
		}
		facet, kind := c.labels.facets[number], c.labels.kinds[number]
		facet.Count = count
		switch {
		case kind != byTag:
			*lists[kind] = append(*lists[kind], facet)
		case number == int(c.wanted[byTag]):
			chosenTag = facet
		default:
			tags.Offer(facet)
		}
	}
	if found.Tags = tags.Sorted(); chosenTag.Count > 0 {
		found.Tags = append(found.Tags, chosenTag)
	}
	for _, list := range lists[:byPrice] {
		slices.SortFunc(*list, commonestFirst)
	}
}
