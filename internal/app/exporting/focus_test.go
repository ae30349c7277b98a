package exporting_test

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/export"
	"skillyard/internal/money"
)

// The specification's mandatory columns, and those that it requires of a provider with price lists, held prices, metered use and tags.
const (
	neverNull = `BilledCost BillingAccountId BillingCurrency BillingPeriodEnd BillingPeriodStart ChargeCategory ChargeFrequency ChargePeriodEnd
		ChargePeriodStart ContractedCost EffectiveCost HostProviderName InvoiceIssuerName ListCost ServiceCategory ServiceName ServiceProviderName ServiceSubcategory`
	ofUsage   = "ConsumedQuantity ConsumedUnit ContractedUnitPrice ListUnitPrice PricingQuantity PricingUnit SkuId SkuMeter SkuPriceId"
	mayBeNull = "BillingAccountName ChargeClass ChargeDescription SkuPriceDetails Tags"
)

func checkFOCUS(t *testing.T, b *books) {
	for _, group := range export.Groups {
		file := b.export("format=focus&from=2026-02-01&to=2026-03-31&group=" + string(group))
		require.True(t, strings.HasPrefix(file, "BilledCost,"), "no byte order mark")
		for _, row := range records(t, file) {
			followsFOCUS(t, row)
		}
	}
	late := records(t, b.export("format=focus"))[1]
	require.Subset(t, late, record{
		"ChargeCategory": "Usage", "ChargeClass": "Correction", "BilledCost": "-0.030001", "PricingQuantity": "-3", "ListCost": "-0.06",
		"BillingPeriodStart": "2026-03-01T05:00:00Z", "BillingPeriodEnd": "2026-04-01T04:00:00Z",
		"ChargePeriodStart": "2026-03-08T05:00:00Z", "ChargePeriodEnd": "2026-03-09T04:00:00Z",
		"PricingUnit": "Units", "SkuMeter": "page", "Tags": `{"cost_centre":"+CC-2"}`,
	})
}

func followsFOCUS(t *testing.T, row record) {
	standard := slices.DeleteFunc(slices.Collect(maps.Keys(row)), func(name string) bool { return strings.HasPrefix(name, "x_") })
	require.ElementsMatch(t, strings.Fields(neverNull+" "+ofUsage+" "+mayBeNull), standard)
	for name := range strings.FieldsSeq(neverNull) {
		require.NotEmpty(t, row[name], name)
	}
	require.Contains(t, []string{"Usage", "Adjustment"}, row["ChargeCategory"])
	usage := row["ChargeCategory"] == "Usage"
	for name := range strings.FieldsSeq(ofUsage) {
		require.Equal(t, usage, row[name] != "", name)
	}
	if usage {
		quantity, err := strconv.ParseInt(row["PricingQuantity"], 10, 64)
		require.NoError(t, err)
		require.Equal(t, amount(t, row["ListUnitPrice"])*money.Amount(quantity), amount(t, row["ListCost"]))
		paid, ok := new(big.Rat).SetString(row["ContractedUnitPrice"])
		require.True(t, ok && paid.Sign() > 0, row["ContractedUnitPrice"])
		require.Equal(t, amount(t, row["ContractedCost"]), amount(t, paid.Mul(paid, big.NewRat(quantity, 1)).FloatString(6)))
		require.Equal(t, quantity < 0, amount(t, row["BilledCost"]) < 0)
	} else {
		require.Equal(t, row["BilledCost"], row["ListCost"])
	}
	require.Equal(t, row["BilledCost"], row["EffectiveCost"])
	require.Equal(t, row["BilledCost"], row["ContractedCost"])
	require.Equal(t, row["x_CorrectedMonth"] != "", row["ChargeClass"] == "Correction")
	require.Contains(t, []string{"", "Correction"}, row["ChargeClass"])
	require.Contains(t, []string{"Usage-Based", "One-Time"}, row["ChargeFrequency"])
	require.Equal(t, "AI and Machine Learning", row["ServiceCategory"])
	require.Regexp(t, "^[A-Z]{3}$", row["BillingCurrency"])
	require.NoError(t, json.Unmarshal([]byte(row["Tags"]), new(map[string]string)))
	var moments []time.Time
	for _, name := range []string{"BillingPeriodStart", "ChargePeriodStart", "ChargePeriodEnd", "BillingPeriodEnd"} {
		moment, err := time.Parse("2006-01-02T15:04:05Z", row[name])
		require.NoError(t, err)
		moments = append(moments, moment)
	}
	require.True(t, slices.IsSortedFunc(moments, time.Time.Compare) && moments[1].Before(moments[2]), moments)
}
