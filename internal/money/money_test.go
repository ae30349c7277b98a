package money

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAmountsReadAndPrintExactly(t *testing.T) {
	for typed, want := range map[string]string{
		"0.12": "0.12", "5": "5.00", " 5.5 ": "5.50", ".5": "0.50", "0.000001": "0.000001",
		"-0.005": "-0.005", "1.2300000": "1.23", "9007199254.740993": "9007199254.740993",
	} {
		amount, err := Parse(typed)
		require.NoError(t, err, typed)
		require.Equal(t, want, amount.String())
	}
}

func TestAmbiguousOrHugeAmountsAreRefused(t *testing.T) {
	for _, typed := range []string{"", ".", "-", "1,000", "1e3", "0.0000001", "$5", "NaN", "99999999999999999999", "10000000001"} {
		_, err := Parse(typed)
		require.Error(t, err, typed)
	}
}

func TestAChargeNeverPassesItsCeiling(t *testing.T) {
	perImage := Price{Unit: "per_image", Each: Cent / 2, MaxUnits: 4}
	for _, c := range []struct {
		price    Price
		ran      time.Duration
		reported *int64
		want     string
	}{
		{Price{Unit: PerCall, Each: 2 * Cent}, 0, new(int64(9)), "0.02"},
		{perImage, 0, nil, "0.005"},
		{perImage, 0, new(int64(3)), "0.015"},
		{perImage, 0, new(int64(99)), "0.02"},
		{perImage, 0, new(int64(-1)), "0.00"},
		{Price{Unit: PerSecond, Each: Cent, MaxUnits: 5}, 1001 * time.Millisecond, nil, "0.02"},
	} {
		_, cost := c.price.Charge(c.ran, c.reported)
		require.Equal(t, c.want, cost.String())
		require.LessOrEqual(t, cost, c.price.Ceiling())
	}
}
