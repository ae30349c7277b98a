package subscription

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"skillyard/internal/money"
)

func TestNoChangeOfPricePassesTheCeilingOrSkipsTheNotice(t *testing.T) {
	prices := rapid.Custom(func(t *rapid.T) money.Price {
		price := money.Price{Unit: rapid.SampledFrom([]string{money.PerCall, money.PerSecond, "per_row", "per_image"}).Draw(t, "unit"), MaxUnits: 1}
		if price.Each = money.Amount(rapid.IntRange(0, 6).Draw(t, "each")); price.Unit != money.PerCall {
			price.MaxUnits = rapid.Int64Range(1, 5).Draw(t, "max")
		}
		return price
	})
	rapid.Check(t, func(t *rapid.T) {
		now := time.Unix(0, 0)
		sub := Subscription{Price: prices.Draw(t, "first")}
		sub.Ceiling = new(sub.Price.Ceiling() + money.Amount(rapid.IntRange(0, 10).Draw(t, "room")))
		for _, asked := range rapid.SliceOf(prices).Draw(t, "asked") {
			before := sub.AsOf(now)
			sub.Reprice(asked, now)
			paid := sub.PriceOf(asked, now)
			require.LessOrEqual(t, paid.Ceiling(), *sub.Ceiling)
			if !before.Outpriced(now) {
				require.LessOrEqual(t, paid.Ceiling(), before.Price.Ceiling())
			}
			if !asked.Exceeds(before.Price) {
				require.Equal(t, asked, paid)
			}
			now = now.AddDate(0, 0, rapid.IntRange(0, 40).Draw(t, "days"))
		}
	})
}

func TestWhatIsPaidDuringANotice(t *testing.T) {
	price := func(unit string, each money.Amount, most int64) money.Price {
		return money.Price{Unit: unit, Each: each, MaxUnits: most}
	}
	for name, c := range map[string][3]money.Price{
		"cheaper units, but more of them": {price("per_row", 2, 10), price("per_row", 1, 100), price("per_row", 1, 20)},
		"another unit is not counted":     {price("per_image", 10, 4), price("per_token", 1, 500), price(money.PerCall, 10, 1)},
		"a unit that is always cheaper":   {price(money.PerCall, 100, 1), price(money.PerSecond, 1, 10), price(money.PerSecond, 1, 10)},
	} {
		require.Equal(t, c[2], Subscription{Price: c[0]}.PriceOf(c[1], time.Time{}), name)
	}
}
