package marketplace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"skillyard/internal/fault"
)

// Rating sums up a skill's reviews. Mean is 0 if it has none.
type Rating struct {
	Mean  float64
	Count int
}

// RatingOf takes the number of reviews and the sum of their stars.
func RatingOf(count, sum int) Rating {
	return Rating{Mean: float64(sum) / float64(max(count, 1)), Count: count}
}

// Each skill starts with a few middling votes, so that one five-star vote does not beat fifty at 4.8.
const (
	priorVotes = 5
	priorStars = 3.0
)

// standing is the Bayesian mean. A skill without reviews comes after all that have some.
func (r Rating) standing() float64 {
	if r.Count == 0 {
		return 0
	}
	return (r.Mean*float64(r.Count) + priorStars*priorVotes) / float64(r.Count+priorVotes)
}

// result is a card that answers one search.
type result struct {
	*row
	score float64
	usage int64
}

var orders = map[string]func(a, b result) int{
	"relevance": func(_, _ result) int { return 0 },
	"rating":    func(a, b result) int { return cmp.Compare(b.standing, a.standing) },
	"updated":   func(a, b result) int { return cmp.Compare(b.updated, a.updated) },
	"usage":     func(a, b result) int { return cmp.Compare(b.usage, a.usage) },
	"price":     func(a, b result) int { return cmp.Compare(a.price, b.price) },
}

// orderBy breaks ties by the match and then by name, so that pages never overlap.
func orderBy(sort string) (func(a, b result) int, error) {
	first, ok := orders[cmp.Or(sort, "relevance")]
	if !ok {
		return nil, fault.Field("sort", "The sort order is one of %s.", strings.Join(slices.Sorted(maps.Keys(orders)), ", "))
	}
	return func(a, b result) int {
		if order := cmp.Or(first(a, b), cmp.Compare(b.score, a.score), cmp.Compare(a.nameStart, b.nameStart)); order != 0 {
			return order
		}
		return strings.Compare(a.name, b.name)
	}, nil
}
