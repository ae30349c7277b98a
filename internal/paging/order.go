package paging

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"skillyard/internal/fault"
)

// Choose finds the order that a request names among those that a list offers.
func Choose[O any](r Request, offered map[string]O) (order O, falling bool, err error) {
	key, falling := strings.CutPrefix(r.Order, "-")
	order, known := offered[key]
	if !known {
		err = fault.Field("order", "This list can be ordered by %s.", strings.Join(slices.Sorted(maps.Keys(offered)), ", "))
	}
	return order, falling, err
}

// Orders holds, by key, the ways to compare two items of a list.
type Orders[T any] map[string]func(a, b T) int

// Sorted is Slice in the order that the request names. Ties, and a request that names none, keep the list's own.
func Sorted[T any](r Request, all []T, offered Orders[T]) (Page[T], error) {
	if r.Order == "" {
		return Slice(r, all)
	}
	compare, falling, err := Choose(r, offered)
	if err != nil {
		return Page[T]{}, err
	}
	return Slice(r, slices.SortedStableFunc(slices.Values(all), func(a, b T) int {
		if falling {
			a, b = b, a
		}
		return compare(a, b)
	}))
}

// ByName compares as people look for names: without regard to case, 9 before 10, and Chinese by pinyin.
// The result is for one goroutine.
func ByName[T any](name func(T) string) func(a, b T) int {
	collator := collate.New(language.Chinese, collate.Numeric)
	return func(a, b T) int { return collator.CompareString(name(a), name(b)) }
}
