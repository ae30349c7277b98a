package search

import "slices"

// Top keeps the first few of many values, without sorting them all.
type Top[T any] struct {
	size    int
	compare func(a, b T) int
	// kept holds up to twice size. Once it has been cut, kept[size-1] is the value to beat.
	kept []T
	cut  bool
}

// NewTop keeps the size values that compare puts first. size is at least 1.
func NewTop[T any](size int, compare func(a, b T) int) *Top[T] {
	return &Top[T]{size: size, compare: compare}
}

// Wants is false for a value that is already beaten.
func (t *Top[T]) Wants(value T) bool { return !t.cut || t.compare(value, t.kept[t.size-1]) < 0 }

// Offer considers one more value.
func (t *Top[T]) Offer(value T) {
	if !t.Wants(value) {
		return
	}
	if t.kept = append(t.kept, value); len(t.kept) >= 2*t.size {
		t.kept, t.cut = t.Sorted(), true
	}
}

// Sorted returns the values that were kept, in order.
func (t *Top[T]) Sorted() []T {
	slices.SortFunc(t.kept, t.compare)
	return t.kept[:min(len(t.kept), t.size)]
}
