package ui

import (
	"bytes"
	"net/url"
	"testing"

	"github.com/a-h/templ"
	"github.com/stretchr/testify/require"

	"skillyard/internal/money"
)

func html(t *testing.T, c templ.Component) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, c.Render(t.Context(), &out))
	return out.String()
}

func TestMoneyKeepsEveryDecimal(t *testing.T) {
	dollars := WithEnv(t.Context(), Env{Currency: "USD"})
	require.Equal(t, "$0.000001", Money(dollars, 1))
	require.Equal(t, "−$1,234,567.50", Money(dollars, -1234567*money.Unit-50*money.Cent))
	require.Equal(t, "CHF\u00a0100.00", Money(WithEnv(t.Context(), Env{Currency: "CHF"}), 100*money.Unit))
}

func TestWholeYenHaveNoDecimals(t *testing.T) {
	yen := WithEnv(t.Context(), Env{Currency: "JPY"})
	var out bytes.Buffer
	require.NoError(t, Decimals(2).Amount(1235*money.Unit).Render(yen, &out))
	require.Regexp(t, `data-pad="\.00".*1,235<span class="fine"></span>`, out.String())
	require.Contains(t, Money(yen, 50*money.Cent), "0.50")
}

func TestAxisHasRoundTicksThatCoverTheData(t *testing.T) {
	ticks := func(values ...int64) []int64 {
		var c Chart
		for _, v := range values {
			c.Points = append(c.Points, Point{Value: v})
		}
		return c.axis().ticks()
	}
	require.Equal(t, []int64{0, 1}, ticks())
	require.Equal(t, []int64{0, 20, 40, 60, 80}, ticks(3, 73))
	require.Equal(t, []int64{0, 500, 1000}, ticks(1000))
	require.Equal(t, []int64{-5, 0, 5, 10}, ticks(-3, 9))
}

func TestLineLiftsOverAGap(t *testing.T) {
	c := Chart{Line: true, Format: Count[int64], Points: []Point{{Value: 4}, {Value: 2}, {Label: "Wed", Gap: true}, {Value: 0}}}
	page := html(t, Plot(c))
	require.Contains(t, page, `d="M12.50 0.00L37.50 50.00M87.50 100.00"`)
	require.Contains(t, page, `<th scope="row">Wed</th><td>No data</td>`)
}

func TestRefusedFormKeepsAllButPasswords(t *testing.T) {
	form := Form{Values: url.Values{"name": {`"Ops"`}, "password": {"typed"}}, Field: "name", Problem: "That name is taken."}
	name := html(t, Input(form, Field{Name: "name"}))
	require.Contains(t, name, `value="&#34;Ops&#34;"`)
	require.Contains(t, name, `aria-invalid="true"`)
	require.Contains(t, name, "That name is taken.")
	require.NotContains(t, html(t, Input(form, Field{Name: "password", Type: "password"})), "typed")
	require.Empty(t, html(t, Problem(form, "name")))
	require.Contains(t, html(t, Problem(form, "email")), "That name is taken.")
}

func TestAColumnOfAmountsIsPaddedToItsFinest(t *testing.T) {
	amounts := []money.Amount{money.Unit, money.Cent / 2, money.Cent / 4}
	column := DecimalsOf(amounts, func(a money.Amount) money.Amount { return a })
	for i, pad := range []string{"00", "0", ""} {
		require.Contains(t, html(t, column.Amount(amounts[i])), `data-pad="`+pad+`"`)
	}
}
