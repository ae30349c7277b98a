package schema

import "time"

// A few lines of schema can ask for exponential work, so every check runs on a budget.
const (
	baseSteps     = 200_000
	stepsPerValue = 100
	maxCheckTime  = 5 * time.Second
	// maxPatternTime is shared by all the patterns of one check that need backtracking.
	maxPatternTime = time.Second
	// The clock is read only this often, so small checks never read it.
	stepsPerClockRead = 2048
)

// overBudget is the panic that unwinds the validator. It says what ran out.
type overBudget string

type budget struct {
	value       any
	steps       int
	limit       int
	nextLook    int
	deadline    time.Time
	patternTime time.Duration
}

func newBudget(v any) budget { return budget{value: v, nextLook: stepsPerClockRead} }

func (b *budget) spend(steps int) {
	if b.steps += steps; b.steps < b.nextLook {
		return
	}
	b.nextLook = b.steps + stepsPerClockRead
	if b.limit == 0 {
		b.limit = baseSteps + stepsPerValue*countValues(b.value)
		b.deadline = time.Now().Add(maxCheckTime)
	}
	if b.steps > b.limit || time.Now().After(b.deadline) {
		panic(overBudget("the schema needs too much work for this value"))
	}
}

func countValues(v any) int {
	count := 1
	switch v := v.(type) {
	case map[string]any:
		for _, item := range v {
			count += countValues(item)
		}
	case []any:
		for _, item := range v {
			count += countValues(item)
		}
	}
	return count
}
