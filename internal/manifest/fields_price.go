package manifest

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"skillyard/internal/money"
)

var unitForm = regexp.MustCompile(`^(?i)per_[a-z0-9_]{1,40}$`)

// readPrice comes after the limits, since a price per second is bounded by the timeout.
func (r *reader) readPrice() {
	section := r.at("billing_metrics")
	if !section.given() {
		return
	}
	p := &r.m.Price
	unit := section.field("unit").matching(unitForm, "Use per_call, per_second, or a word of your own such as per_image.")
	p.Unit = cmp.Or(strings.ToLower(unit), money.PerCall)

	most, units := section.field("max_units"), 1
	if p.Unit == money.PerSecond {
		units = (cmp.Or(r.m.Limits.TimeoutMS, defaultTimeoutMS) + 999) / 1000
	}
	p.MaxUnits = int64(most.whole(1, maxCount, units))
	if p.Unit == money.PerCall && p.MaxUnits > 1 {
		most.refuse("cannot be above 1 for a price per call", `Remove it, or set "unit" to what the skill counts, such as per_image.`)
	}

	cost := section.field("base_cost_cents")
	each := cost.number()
	if each == nil {
		return
	}
	switch each.Mul(each, big.NewRat(int64(money.Cent), 1)); {
	case each.Sign() < 0:
		cost.refuse("is below zero", "Use 0 for a free skill.")
	case !each.IsInt():
		cost.refuse("has more than four decimals", "Round it, or price a larger unit, such as per_1000_tokens.")
	case !within(each, 0, int64(money.Max)/p.MaxUnits):
		cost.refuse(fmt.Sprintf("would let one call cost more than %s", money.Max), `Lower it, or "max_units".`)
	default:
		p.Each = money.Amount(each.Num().Int64())
	}
}
