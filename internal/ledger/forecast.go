package ledger

import (
	"time"

	"skillyard/internal/money"
)

// paceDays is a whole week, so that weekends weigh the same in every forecast.
const paceDays = 7

// PaceFrom is the first day whose calls count towards the pace of spending at the moment now.
func (s Settings) PaceFrom(now time.Time) time.Time { return s.Day(now).AddDate(0, 0, -paceDays) }

// Forecast is what the month will have cost if the rest of it goes at the pace of recent, which is the
// cost of calls since PaceFrom. That reaches into the month before, so a first day is not taken for all thirty.
func (s Settings) Forecast(now time.Time, spent, recent money.Amount) money.Amount {
	past := now.Sub(s.Start(s.PaceFrom(now))) / time.Minute
	ahead := s.Start(s.Month(now).Add(1).First()).Sub(now) / time.Minute
	over, left := money.Amount(past), money.Amount(ahead)
	recent = min(max(recent, 0), money.Max)
	// In two parts, so that the product cannot overflow.
	toCome := recent/over*left + recent%over*left/over
	if toCome > money.Unit {
		toCome -= toCome % money.Minor(s.Currency)
	}
	return spent + toCome
}
