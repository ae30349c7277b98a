package ledger

import (
	"cmp"
	"slices"

	"skillyard/internal/money"
)

// Round works out every total and rounded amount from the exact opening balance and lines.
// A balance or total goes to the nearest minor unit, a half away from zero, so that no error
// builds up over months. Lines share their total by largest remainder.
func (f *Figures) Round(code string) {
	minor := money.Minor(code)
	for _, section := range []*Section{&f.Funds, &f.Costs, &f.Earnings} {
		section.round(minor)
	}
	f.Opening = nearest(f.Opening.Exact, minor)
	f.Closing = nearest(f.Opening.Exact+f.Funds.Total.Exact-f.Costs.Total.Exact, minor)
	f.Rounding = f.Closing.Rounded - (f.Opening.Rounded + f.Funds.Total.Rounded - f.Costs.Total.Rounded)
}

func nearest(exact, minor money.Amount) Figure {
	return Figure{Exact: exact, Rounded: exact.Round(minor)}
}

// round takes each line down, and gives the minor units that are then missing to the lines that lost most.
func (s *Section) round(minor money.Amount) {
	var exact, given money.Amount
	lines := make([]*Line, len(s.Lines))
	for i := range s.Lines {
		line := &s.Lines[i]
		line.Rounded = line.Exact - (line.Exact%minor+minor)%minor
		exact, given, lines[i] = exact+line.Exact, given+line.Rounded, line
	}
	s.Total = nearest(exact, minor)
	slices.SortStableFunc(lines, func(a, b *Line) int { return cmp.Compare(b.Exact-b.Rounded, a.Exact-a.Rounded) })
	for _, line := range lines[:(s.Total.Rounded-given)/minor] {
		line.Rounded += minor
	}
}
