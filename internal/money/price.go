package money

import (
	"strings"
	"time"
)

// Units that the gateway counts itself. The skill reports any other "per_…" unit.
const (
	PerCall   = "per_call"
	PerSecond = "per_second"
)

// Price is what one call costs: Each for every unit, up to MaxUnits. The zero value is free.
type Price struct {
	Unit     string `json:"unit"`
	Each     Amount `json:"each"`
	MaxUnits int64  `json:"max_units"`
}

// Ceiling is the most that one call can cost, and so what is held for it.
func (p Price) Ceiling() Amount { return p.Each * Amount(max(p.MaxUnits, 1)) }

// Noun is the unit as a word: "call", "second", "image".
func (p Price) Noun() string {
	if p.Unit == "" {
		return "call"
	}
	return strings.ReplaceAll(strings.TrimPrefix(p.Unit, "per_"), "_", " ")
}

// Charge gives the units and cost of a successful call. reported is nil if the skill gave no count.
func (p Price) Charge(ran time.Duration, reported *int64) (units int64, cost Amount) {
	units = 1
	switch {
	case p.Unit == PerSecond:
		units = max(1, int64((ran+time.Second-1)/time.Second))
	case p.Unit != PerCall && p.Unit != "" && reported != nil:
		units = max(0, *reported)
	}
	units = min(units, max(p.MaxUnits, 1))
	return units, p.Each * Amount(units)
}

// Exceeds reports whether some call could cost more at p than at other.
func (p Price) Exceeds(other Price) bool {
	switch {
	case p.Noun() == other.Noun():
		return p.Each > other.Each || p.Ceiling() > other.Ceiling()
	case other.Unit == PerCall || other.Unit == PerSecond:
		// These charge at least one unit, where a skill may report none.
		return p.Ceiling() > other.Each
	}
	return p.Each > 0
}

// Phrase is the price in words: "free", "0.02 per call", "0.10 per image, at most 0.40 a call".
func (p Price) Phrase() string { return p.PhraseIn("") }

// PhraseIn is Phrase with a currency: "0.02 USD per call".
func (p Price) PhraseIn(currency string) string {
	if p.Each == 0 {
		return "free"
	}
	phrase := strings.TrimSpace(p.Each.String()+" "+currency) + " per " + p.Noun()
	if p.Ceiling() > p.Each {
		phrase += ", at most " + p.Ceiling().String() + " a call"
	}
	return phrase
}
