// Package focus lays charges out as the Cost and Usage dataset of the FinOps Open Cost and Usage Specification.
package focus

import (
	"cmp"
	"encoding/json"
	"math/big"
	"strconv"
	"time"

	"skillyard/internal/export"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/query"
)

type charge = *query.Charge

// meanDecimals is enough for a mean price times its quantity to round to the exact cost.
const meanDecimals = 18

// Table keeps months, teams, cost centres, versions and kinds of entry apart, whatever the group.
func Table(s export.Source, group export.Group) export.Table {
	facets := group.Facets(query.FacetTeam, query.FacetCostCentre, query.FacetSkill, query.FacetVersion, query.FacetProvider, query.FacetKind, query.FacetPrice)
	issuer := cmp.Or(s.Organisation, "Skillyard")
	start := func(day time.Time) any { return s.Start(day).UTC() }
	cost := func(c charge) any { return c.Amount }
	provider := func(c charge) any { return cmp.Or(c.ProviderName, issuer) }
	units := ofUsage(func(c charge) any { return c.Units - c.RefundedUnits })
	unit := ofUsage(func(c charge) any { return unitName(c.Unit) })
	return s.Table(facets, []export.Field{
		field("BilledCost", export.Money, cost),
		text("BillingAccountId", func(c charge) any { return c.Team }),
		text("BillingAccountName", func(c charge) any { return c.TeamName }),
		text("BillingCurrency", func(charge) any { return s.Currency }),
		field("BillingPeriodEnd", export.Moment, func(c charge) any { return start(c.Month.AddDate(0, 1, 0)) }),
		field("BillingPeriodStart", export.Moment, func(c charge) any { return start(c.Month) }),
		text("ChargeCategory", func(c charge) any { return either(isUsage(c), "Usage", "Adjustment") }),
		text("ChargeClass", func(c charge) any { return either(c.Corrects != "", "Correction", "") }),
		text("ChargeDescription", func(c charge) any { return export.Title(c) }),
		text("ChargeFrequency", func(c charge) any { return either(isUsage(c), "Usage-Based", "One-Time") }),
		field("ChargePeriodEnd", export.Moment, func(c charge) any { _, last := s.Days(c); return start(last.AddDate(0, 0, 1)) }),
		field("ChargePeriodStart", export.Moment, func(c charge) any { first, _ := s.Days(c); return start(first) }),
		field("ConsumedQuantity", export.Count, units),
		text("ConsumedUnit", unit),
		field("ContractedCost", export.Money, cost),
		field("ContractedUnitPrice", export.Money, ofUsage(contractedPrice)),
		field("EffectiveCost", export.Money, cost),
		text("HostProviderName", provider),
		text("InvoiceIssuerName", func(charge) any { return issuer }),
		field("ListCost", export.Money, listCost),
		field("ListUnitPrice", export.Money, ofUsage(func(c charge) any { return listPrice(c) })),
		field("PricingQuantity", export.Count, units),
		text("PricingUnit", unit),
		text("ServiceCategory", func(charge) any { return "AI and Machine Learning" }),
		text("ServiceName", func(c charge) any { return cmp.Or(c.Skill, "Skillyard") }),
		text("ServiceProviderName", provider),
		text("ServiceSubcategory", func(charge) any { return "Other (AI and Machine Learning)" }),
		text("SkuId", ofUsage(func(c charge) any { return c.Skill })),
		text("SkuMeter", ofUsage(func(c charge) any { return money.Price{Unit: c.Unit}.Noun() })),
		text("SkuPriceDetails", ofUsage(func(c charge) any { return object("x_Version", c.Version) })),
		text("SkuPriceId", ofUsage(func(c charge) any { return c.Skill + "@" + c.Version })),
		text("Tags", func(c charge) any { return object("cost_centre", c.CostCentre) }),
		text("x_AgentName", func(c charge) any { return c.Caller }),
		text("x_CallerId", func(c charge) any { return c.CallerID }),
		text("x_CallId", func(c charge) any { return c.CallID }),
		text("x_CorrectedMonth", func(c charge) any { return c.Corrects }),
		text("x_EntryId", func(c charge) any { return either(c.EntryID != 0, strconv.FormatInt(c.EntryID, 10), "") }),
	})
}

func field(name string, kind export.Kind, value func(charge) any) export.Field {
	return export.Field{Column: export.Column{Name: name, Kind: kind}, Value: value}
}

func text(name string, value func(charge) any) export.Field { return field(name, export.Text, value) }

// isUsage is true of refunds too: the specification counts them as negative usage.
func isUsage(c charge) bool { return c.Kind == ledger.KindCharge || c.Kind == ledger.KindRefund }

// ofUsage leaves a column null in an adjustment.
func ofUsage(value func(charge) any) func(charge) any {
	return func(c charge) any {
		if !isUsage(c) {
			return nil
		}
		return value(c)
	}
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

func listPrice(c charge) money.Amount {
	price, _ := money.Parse(c.ListPrice) // A manifest is stored with a valid price.
	return price
}

func listCost(c charge) any {
	if !isUsage(c) {
		return c.Amount
	}
	return listPrice(c) * money.Amount(c.Units-c.RefundedUnits)
}

// contractedPrice is what was paid for a unit. Where the price changed within a row, it is their mean.
func contractedPrice(c charge) any {
	quantity := cmp.Or(c.Units-c.RefundedUnits, 1)
	if int64(c.Amount)%quantity == 0 {
		return c.Amount / money.Amount(quantity)
	}
	mean := big.NewRat(int64(c.Amount), quantity)
	return mean.Quo(mean, big.NewRat(int64(money.Unit), 1)).FloatString(meanDecimals)
}

// object is a JSON object of one key, or null if that has no value.
func object(key, value string) any {
	if value == "" {
		return nil
	}
	encoded, _ := json.Marshal(map[string]string{key: value}) // Strings always encode.
	return string(encoded)
}

var unitNames = map[string]string{
	"call": "Requests", "request": "Requests", "token": "Tokens", "second": "Seconds", "minute": "Minutes", "hour": "Hours", "day": "Days",
	"byte": "B", "kb": "KB", "mb": "MB", "gb": "GB", "kilobyte": "KB", "megabyte": "MB", "gigabyte": "GB",
}

// unitName is the specification's name for a unit. SkuMeter keeps the skill's own word.
func unitName(unit string) string { return cmp.Or(unitNames[money.Price{Unit: unit}.Noun()], "Units") }
