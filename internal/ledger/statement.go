package ledger

import (
	"fmt"
	"time"

	"skillyard/internal/money"
)

// Status says how final a month's figures are.
type Status string

// A month is provisional while it runs, a draft once it is over, and then closed for good.
const (
	Provisional Status = "provisional"
	Draft       Status = "draft"
	Closed      Status = "closed"
)

// Status says how final a month is at a moment when current is the clock's month.
func (m Months) Status(month, current Month) Status {
	switch {
	case m.Closed(month):
		return Closed
	case month.Before(current):
		return Draft
	}
	return Provisional
}

// Statement is one team's month.
type Statement struct {
	// Number is zero until the month is closed. Numbers run through all teams and months without a gap.
	Number   int64
	Status   Status
	Month    Month
	Currency string

	TeamID int64
	// Team is the slug. CostCentre is the team's on the month's last day, or empty.
	Team, TeamName, CostCentre string

	ClosedAt time.Time
	ClosedBy string

	Figures
}

// Reference is the number as it is printed, such as S-000042. It is empty until the month is closed.
func (s Statement) Reference() string {
	if s.Number == 0 {
		return ""
	}
	return fmt.Sprintf("S-%06d", s.Number)
}

// Figures are a statement's amounts.
// Exactly, Closing = Opening + Funds - Costs. Rounded, Rounding is added to that.
type Figures struct {
	Opening Figure
	// Funds is grants and allowances, less what expired.
	Funds Section
	// Costs is charges and debits, less refunds and credits.
	Costs Section
	// Rounding is what the rounded figures need to reach the rounded closing balance: at most two minor units.
	Rounding money.Amount
	Closing  Figure
	// Earnings is what the team's skills charged, less refunds. It is no part of the balance.
	Earnings Section
}

// Figure is an amount as the ledger has it, and rounded to the currency's minor unit.
type Figure struct {
	Exact   money.Amount
	Rounded money.Amount
}

// Section is some lines and their total. They add up to it both exactly and rounded.
type Section struct {
	Lines []Line
	Total Figure
}

// Line is the entries of one kind, and for one skill if they are about calls.
// Its amount is signed as it counts in its section, so a refund or an expiry is negative.
type Line struct {
	Kind    Kind
	SkillID int64
	Skill   string
	// Corrects is the closed month that a late correction is about, such as 2026-11, or empty.
	Corrects string
	Calls    int64
	Figure
}

var lineNames = map[Kind]string{
	KindGrant: "Grants", KindAllowance: "Monthly allowance", KindExpiry: "Unused allowance expired",
	KindDebit: "Adjustments up", KindCredit: "Adjustments down",
}

// Label says what a line is, such as "Refunds: word-count, for November 2026".
func (l Line) Label() string {
	label := lineNames[l.Kind]
	switch l.Kind {
	case KindCharge:
		label = l.Skill
	case KindRefund:
		label = "Refunds: " + l.Skill
	default:
	}
	if month, err := ParseMonth(l.Corrects); err == nil {
		label += ", for " + month.Name()
	}
	return label
}

// Name is the month in words, such as November 2026.
func (m Month) Name() string { return m.First().Format("January 2006") }
