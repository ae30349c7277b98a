package ledger

import (
	"fmt"
	"slices"

	"skillyard/internal/fault"
	"skillyard/internal/money"
)

// The limits that can stop a call, as the path of a refusal's detail.
const (
	limitBudget          = "budget"
	limitCredit          = "credit_limit"
	limitAgentCap        = "agent_cap"
	limitSubscriptionCap = "subscription_cap"
)

// StoppedByCap reports whether a refusal is a cap's, which no grant would cure.
func StoppedByCap(refusal *fault.Error) bool {
	return slices.ContainsFunc(refusal.Details, func(d fault.Detail) bool { return d.Path == limitAgentCap || d.Path == limitSubscriptionCap })
}

func (b *Book) budgetExceeded(payer account, needed money.Amount) error {
	if payer.CreditLimit > 0 {
		return b.refusal(limitCredit, "the team's credit limit of "+b.text(payer.CreditLimit), needed, payer.available(), payer.Held,
			"Finance can raise the limit or grant more.")
	}
	return b.refusal(limitBudget, "the team's budget", needed, payer.available(), payer.Held, "Finance can grant more.")
}

func (b *Book) capExceeded(c Cap, needed money.Amount) error {
	limit, holder := limitAgentCap, "this agent's"
	if c.AgentID == 0 {
		limit, holder = limitSubscriptionCap, "the subscription's"
	}
	return b.refusal(limit, holder+" monthly cap of "+b.text(c.Amount), needed, max(c.Amount-c.Spent-c.Held, 0), c.Held,
		"The team's owners and maintainers can raise it, and it starts afresh on "+b.months.Open.Add(1).First().Format("2 January")+".")
}

func (b *Book) refusal(limit, name string, needed, left, held money.Amount, remedy string) error {
	running := ""
	if held > 0 {
		running = fmt.Sprintf(", with %s more held for running calls", b.text(held))
	}
	refusal := fault.New(fault.BudgetExceeded, "This call needs %s, but %s has %s available%s. %s", b.text(needed), name, b.text(left), running, remedy)
	refusal.Details = []fault.Detail{{Path: limit, Message: remedy}}
	return refusal
}

func (b *Book) text(amount money.Amount) string { return amount.String() + " " + b.settings.Currency }
