package views

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/money"
	"skillyard/views/ui"
)

// A facet shows a few values, and folds away the next commonest. Searching narrows it to the rest.
const (
	shownValues = 6
	maxValues   = 50
)

var kindLabels = map[string]string{"python": "Python", "http": "HTTP", "mcp": "MCP", "wasm": "WebAssembly", "steps": "Steps", "instructions": "SKILL.md"}

// facet is one filter of the catalogue. chosen is zero, or among shown.
type facet struct {
	name, title   string
	chosen        marketplace.Facet
	shown, folded []marketplace.Facet
}

func (p SkillsPage) facets(ctx context.Context) []facet {
	q, found := p.Search, p.Found
	plain := func(v marketplace.Facet) string { return v.Label }
	return []facet{
		newFacet("category", "Category", q.Category, found.Categories, func(v marketplace.Facet) string { return ui.Words(v.Label) }),
		newFacet("price", "Price", q.Price, found.Prices, func(v marketplace.Facet) string { return inCurrency(ctx, v.Label) }),
		newFacet("health", "Health", q.Health, found.Healths, func(v marketplace.Facet) string { return ui.Words(v.Label) }),
		newFacet("kind", "Kind", q.Kind, found.Kinds, func(v marketplace.Facet) string { return cmp.Or(kindLabels[v.Value], v.Label) }),
		newFacet("team", "Team", q.Team, found.Teams, plain),
		newFacet("tag", "Tag", q.Tag, found.Tags, plain),
	}
}

func newFacet(name, title, asked string, counted []marketplace.Facet, label func(marketplace.Facet) string) facet {
	f, values := facet{name: name, title: title}, slices.Clone(counted)
	asked = strings.TrimSpace(asked)
	at := slices.IndexFunc(values, func(v marketplace.Facet) bool { return strings.EqualFold(v.Value, asked) })
	if at < 0 && asked != "" {
		at, values = len(values), append(values, marketplace.Facet{Value: asked, Label: strings.ReplaceAll(asked, "_", " ")})
	}
	for i, v := range values {
		switch v.Label = label(v); {
		case i == at:
			f.chosen, f.shown = v, append(f.shown, v)
		case i < shownValues || len(values) == shownValues+1:
			f.shown = append(f.shown, v)
		case i < maxValues:
			f.folded = append(f.folded, v)
		}
	}
	return f
}

// inCurrency gives the figures of a price band their currency.
func inCurrency(ctx context.Context, band string) string {
	words := strings.Fields(ui.Words(band))
	for i, word := range words {
		if amount, err := money.Parse(word); err == nil {
			words[i] = ui.Money(ctx, amount)
		}
	}
	return strings.Join(words, " ")
}

func activeFacets(facets []facet) []facet {
	return slices.DeleteFunc(slices.Clone(facets), func(f facet) bool { return f.chosen.Value == "" })
}

// with is the first page of this search with one filter set, or removed if the value is "".
func (p SkillsPage) with(name, value string) string {
	q := p.Search
	pairs := []string{"q", q.Words, "sort", q.Sort, "category", q.Category, "price", q.Price, "health", q.Health, "kind", q.Kind, "team", q.Team, "tag", q.Tag}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i] == name {
			pairs[i+1] = value
		}
	}
	return withQuery("/skills", pairs...)
}

func (p SkillsPage) unfiltered() string {
	return withQuery("/skills", "q", p.Search.Words, "sort", p.Search.Sort)
}
