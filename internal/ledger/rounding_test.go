package ledger_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

func sectionOf(amounts ...money.Amount) (s ledger.Section) {
	for _, amount := range amounts {
		s.Lines = append(s.Lines, ledger.Line{Figure: ledger.Figure{Exact: amount}})
	}
	return s
}

func TestLinesShareTheirRoundedTotalByLargestRemainder(t *testing.T) {
	f := ledger.Figures{Opening: ledger.Figure{Exact: -5000}, Funds: sectionOf(5000), Costs: sectionOf(4000, 4000, 4500)}
	f.Round("USD")
	cents := func(f ledger.Figure) int { return int(f.Rounded / money.Cent) }
	require.Equal(t, []int{-1, 1, 1, -1}, []int{cents(f.Opening), cents(f.Funds.Total), cents(f.Costs.Total), cents(f.Closing)})
	require.Equal(t, []int{0, 0, 1}, []int{cents(f.Costs.Lines[0].Figure), cents(f.Costs.Lines[1].Figure), cents(f.Costs.Lines[2].Figure)})
}

func TestRoundedFiguresAlwaysAddUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for code, minor := range map[string]money.Amount{"USD": money.Cent, "JPY": money.Unit, "KWD": money.Cent / 10} {
		// Eighths of the minor unit make many ties and halves.
		amount := func() money.Amount { return money.Amount(random.IntN(81)-40) * minor / 8 }
		for range 300 {
			f := ledger.Figures{Opening: ledger.Figure{Exact: amount()}, Funds: sectionOf(amount()), Costs: sectionOf(amount(), amount(), amount(), amount())}
			f.Round(code)
			var sum money.Amount
			for _, line := range f.Costs.Lines {
				sum += line.Rounded
				require.Zero(t, line.Rounded%minor)
				require.Less(t, max(line.Rounded-line.Exact, line.Exact-line.Rounded), minor)
			}
			require.Equal(t, f.Costs.Total.Rounded, sum)
			require.InDelta(t, int64(f.Closing.Exact), int64(f.Closing.Rounded), float64(minor/2))
			require.Equal(t, f.Closing.Rounded, f.Opening.Rounded+f.Funds.Total.Rounded-sum+f.Rounding)
			require.LessOrEqual(t, max(f.Rounding, -f.Rounding), 2*minor)
		}
	}
}
