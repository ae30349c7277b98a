package toolset

import (
	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// Weights are the percentages of a skill's score.
type Weights struct{ Match, Health, Priority int }

// Score weighs three figures from 0 to 100 into one.
func (w Weights) Score(match, health, priority float64) float64 {
	return (float64(w.Match)*match + float64(w.Health)*health + float64(w.Priority)*priority) / 100
}

// ReadWeights reads the weights in force.
func ReadWeights(tx db.Tx) (w Weights, err error) {
	err = tx.Table("selection_weights").Take(&w).Error
	return w, err
}

// SaveWeights replaces them.
func SaveWeights(tx db.Tx, w Weights) error {
	if min(w.Match, w.Health, w.Priority) < 0 || max(w.Match, w.Health, w.Priority) > 100 {
		return fault.New(fault.InvalidRequest, "Each weight is a whole number from 0 to 100.")
	}
	if sum := w.Match + w.Health + w.Priority; sum != 100 {
		return fault.New(fault.InvalidRequest, "The three weights must add up to 100. These add up to %d.", sum)
	}
	return tx.Exec("UPDATE selection_weights SET match = ?, health = ?, priority = ?", w.Match, w.Health, w.Priority).Error
}
