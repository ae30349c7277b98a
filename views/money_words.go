package views

import (
	"context"
	"fmt"
	"math"

	"skillyard/internal/app/billing"
	"skillyard/internal/money"
	"skillyard/views/ui"
)

func monthName(p billing.Period) string { return p.Month.First().Format("January 2006") }

func monthBefore(p billing.Period) string { return p.Month.Add(-1).Month.String() }

func periodNote(p billing.Period) string {
	if p.Current {
		return p.Month.Month.String() + " so far"
	}
	return "In " + monthName(p)
}

var stateNotes = map[billing.State]string{
	billing.Open:   "The month is running, so its figures still grow.",
	billing.Draft:  "The month is over, and takes corrections until it is closed.",
	billing.Closed: "The month is closed, and its figures never change.",
}

// growth is a change in percent. It never calls a small change none.
func growth(before, after money.Amount) string {
	sign := "+"
	if after < before {
		sign = "−"
	}
	switch share := 100 * math.Abs(float64(after-before)/float64(before)); {
	case after == before:
		return ""
	case before == 0:
		return "New"
	case share < 1:
		return sign + "<1%"
	default:
		return sign + ui.Count(int64(math.Round(share))) + "%"
	}
}

func spentNote(ctx context.Context, p billing.Period, before, spent money.Amount) string {
	switch {
	case before == 0:
		return periodNote(p)
	case p.Current:
		return fmt.Sprintf("So far; %s in all of %s", ui.Money(ctx, before), monthBefore(p))
	case before == spent:
		return "The same as in " + monthBefore(p)
	}
	return fmt.Sprintf("%s from %s in %s", growth(before, spent), ui.Money(ctx, before), monthBefore(p))
}

func availableNote(ctx context.Context, m *billing.TeamMonth) string {
	switch {
	case m.Balance.Held > 0:
		return ui.Money(ctx, m.Balance.Held) + " more is held for running calls"
	case m.Balance.CreditLimit > 0:
		return "Now, with a credit limit of " + ui.Money(ctx, m.Balance.CreditLimit)
	}
	return "Budget left now"
}

// linesOf picks a month's lines of one kind.
func linesOf(p billing.Period, kind string) billing.LineFilter {
	return billing.LineFilter{Month: p.Month.String(), Kind: kind}
}

var entryNames = map[string]string{
	"grant": "Grant", "allowance": "Allowance", "expiry": "Expiry", "charge": "Charge", "refund": "Refund",
	"debit": "Debit", "credit": "Credit", "earning": "Earning", "earning_refund": "Earning refunded",
}

var entryChoices = []ui.Option{
	{Label: "All entries"},
	{Value: "cost", Label: "All costs"}, {Value: "calls", Label: "Charges and refunds"},
	{Value: "charge", Label: "Charges"}, {Value: "refund", Label: "Refunds"},
	{Value: "adjustment", Label: "Adjustments"}, {Value: "debit", Label: "Debits"}, {Value: "credit", Label: "Credits"},
	{Value: "funds", Label: "All funds"}, {Value: "granted", Label: "Grants and allowances"},
	{Value: "grant", Label: "Grants"}, {Value: "allowance", Label: "Allowances"}, {Value: "expiry", Label: "Expiry"},
	{Value: "earning", Label: "Earnings"}, {Value: "net", Label: "Earnings and costs"},
}
