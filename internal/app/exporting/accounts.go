package exporting

import (
	"context"
	"errors"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/export/journal"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const maxAccountCode = 64

func readAccounts(tx db.Tx) (accounts journal.Accounts, err error) {
	err = tx.Raw(`SELECT expense, revenue, adjustments FROM journal_accounts`).Scan(&accounts).Error
	return accounts, err
}

// Accounts gives the codes that the journal posts to.
func (s *Service) Accounts(ctx context.Context, actor authz.Actor) (journal.Accounts, error) {
	if err := s.Authorize(actor, authz.ReadBilling, authz.Org()); err != nil {
		return journal.Accounts{}, err
	}
	return readAccounts(s.DB.Read(ctx))
}

// SetAccounts replaces the codes, for every journal that is made from now on.
func (s *Service) SetAccounts(ctx context.Context, actor authz.Actor, a journal.Accounts) (_ journal.Accounts, err error) {
	if err = s.Authorize(actor, authz.ManageExports, authz.Org()); err != nil {
		return a, err
	}
	clean := func(field string, code *string) (err error) {
		*code, err = text.Required(field, *code, maxAccountCode)
		return err
	}
	if err = errors.Join(clean("expense", &a.Expense), clean("revenue", &a.Revenue), clean("adjustments", &a.Adjustments)); err != nil {
		return a, fault.From(err)
	}
	return a, s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := ch.Lock("journal accounts"); err != nil {
			return err
		}
		before, err := readAccounts(ch.Tx)
		if err != nil || before == a {
			return err
		}
		if err := ch.Exec(`UPDATE journal_accounts SET expense = ?, revenue = ?, adjustments = ?`, a.Expense, a.Revenue, a.Adjustments).Error; err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "journal.set_accounts", Target: "journal", Before: accountFields(before), After: accountFields(a)})
	})
}

func accountFields(a journal.Accounts) audit.Fields {
	return audit.Fields{"expense": a.Expense, "revenue": a.Revenue, "adjustments": a.Adjustments}
}
