package ledger

import (
	"time"

	"github.com/google/uuid"

	"skillyard/internal/money"
)

// Kind says why money moved.
type Kind string

// The kinds of entry. A debit and a credit are finance's adjustments to what a team has cost.
const (
	KindGrant     Kind = "grant"
	KindAllowance Kind = "allowance"
	KindExpiry    Kind = "expiry"
	KindCharge    Kind = "charge"
	KindRefund    Kind = "refund"
	KindDebit     Kind = "debit"
	KindCredit    Kind = "credit"
)

// route is the accounts that an entry runs between, and its sign among the team's costs.
type route struct {
	from, to string
	cost     money.Amount
}

var routes = map[Kind]route{
	KindGrant:     {funding, budget, 0},
	KindAllowance: {funding, budget, 0},
	KindExpiry:    {budget, funding, 0},
	KindCharge:    {budget, revenue, 1},
	KindRefund:    {revenue, budget, -1},
	KindDebit:     {budget, funding, 1},
	KindCredit:    {funding, budget, -1},
}

// Entry is one transfer. Zero values stand for none.
type Entry struct {
	Kind Kind
	// Amount is always positive: the kind gives the direction.
	Amount money.Amount
	// Of the parties, a refund repeats its charge's. Otherwise UserID is who made the entry.
	Parties
	SubscriptionID int64
	CallID         uuid.UUID
	Units          int64
	Memo           string
	// RequestKey is unique within a team.
	RequestKey string
	// About is the month that the entry belongs in, if that is not the open one. Should that month
	// be closed, the entry goes in the open month and names it.
	About Month

	// Posting fills in the rest.
	ID       int64
	At       time.Time
	Month    Month
	Corrects Month
}
