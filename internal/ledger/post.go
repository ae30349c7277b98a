package ledger

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/fault"
	"skillyard/internal/money"
)

const (
	// All money starts in the funding account, so under this bound no total can overflow.
	maxFunded = 900 * money.Max
	// PostgreSQL takes 65,535 values in a statement.
	entriesPerInsert = 2000
)

type entryRow struct {
	ID                                                         int64
	Kind                                                       Kind
	At, Month, Day                                             time.Time
	FromAccount, ToAccount, Amount, Units, TeamID              int64
	ProviderTeamID, AgentID, UserID, VersionID, SubscriptionID *int64
	CallID                                                     *uuid.UUID
	CorrectsMonth                                              *time.Time
	Memo                                                       string
	RequestKey                                                 *string
}

// Post records entries, all or none. It is a CONFLICT if they would overdraw a budget.
// After an error the transaction must be rolled back.
func (d *Desk) Post(entries ...*Entry) error {
	if len(entries) == 0 {
		return nil
	}
	rows, moved := make([]entryRow, len(entries)), map[*account]account{}
	for i, e := range entries {
		route := routes[e.Kind]
		from, to := d.accountOf(e, route.from), d.accountOf(e, route.to)
		if from == nil || to == nil || e.Amount <= 0 || e.Amount > money.Max {
			return fmt.Errorf("cannot post a %s of %s for team %d", e.Kind, e.Amount, e.TeamID)
		}
		for _, a := range []*account{from, to} {
			if _, seen := moved[a]; !seen {
				moved[a] = *a
			}
		}
		from.Balance -= e.Amount
		to.Balance += e.Amount
		d.accountOf(e, budget).Spent += route.cost * e.Amount
		rows[i] = d.rowOf(e, from, to)
	}
	for a, before := range moved {
		if err := d.save(a, before); err != nil {
			return err
		}
	}
	if err := d.tx.Table("ledger_entries").CreateInBatches(rows, entriesPerInsert).Error; err != nil {
		return err
	}
	for i, e := range entries {
		e.ID = rows[i].ID
	}
	return d.creditCaps(entries)
}

func (d *Desk) accountOf(e *Entry, kind string) *account {
	teamID := map[string]int64{budget: e.TeamID, revenue: e.ProviderTeamID}[kind]
	return d.accounts[accountKey{teamID, kind}]
}

func (d *Desk) rowOf(e *Entry, from, to *account) entryRow {
	e.At, e.Month = d.Now, d.Open
	row := entryRow{
		Kind: e.Kind, At: e.At, FromAccount: from.ID, ToAccount: to.ID, Amount: int64(e.Amount), Units: e.Units, TeamID: e.TeamID,
		ProviderTeamID: orNull(e.ProviderTeamID), AgentID: orNull(e.AgentID), UserID: orNull(e.UserID), VersionID: orNull(e.VersionID),
		SubscriptionID: orNull(e.SubscriptionID), CallID: orNull(e.CallID), Memo: e.Memo, RequestKey: orNull(e.RequestKey),
	}
	switch {
	case e.About.IsZero() || !e.About.Before(d.Open):
	case d.Closed(e.About):
		e.Corrects, row.CorrectsMonth = e.About, new(e.About.First())
	default:
		e.Month = e.About
	}
	row.Month, row.Day = e.Month.First(), e.Month.nearest(d.Day(e.At))
	return row
}

func (d *Desk) save(a *account, before account) error {
	switch {
	case a.Kind == funding && a.Balance < -maxFunded, a.Kind == budget && a.Balance > max(money.Max, before.Balance) && a.Spent == before.Spent:
		return fault.Field("amount", "The amount is too large: a budget holds at most %s, and all grants together at most %s.", money.Max, maxFunded)
	case a.Kind == budget && a.available() < 0:
		return fault.New(fault.Conflict, "This takes %s %s, but the team has only %s available. Grant it more, or raise its credit limit.",
			before.Balance-a.Balance, d.Currency, before.available()).At("amount")
	}
	return d.tx.Exec(`UPDATE accounts SET balance = ?, spent = ? WHERE id = ?`, int64(a.Balance), int64(a.Spent), a.ID).Error
}

func orNull[T comparable](value T) *T {
	var none T
	if value == none {
		return nil
	}
	return &value
}
