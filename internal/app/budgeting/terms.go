package budgeting

import (
	"context"
	"fmt"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// Terms are how finance funds a team from month to month. Zero is none.
type Terms struct {
	Allowance   money.Amount
	Expires     bool
	CreditLimit money.Amount
}

// Terms are the team's as they stand today.
func (b Budget) Terms() Terms { return Terms{b.Allowance, b.AllowanceExpires, b.CreditLimit} }

// TermsForm is a change of terms as it was typed. What is nil stays as it is.
type TermsForm struct {
	Allowance, CreditLimit *string
	Expires                *bool
}

// SetTerms changes a team's allowance and credit limit, and tells its owners.
func (s *Service) SetTerms(ctx context.Context, actor authz.Actor, slug string, form TermsForm) error {
	team, err := s.TeamFor(ctx, actor, authz.ManageBudgets, slug)
	if err != nil {
		return err
	}
	return s.changeLimits(ctx, actor, []int64{team.ID}, func(ch *core.Change, desk *ledger.Desk) error {
		before, err := termsOf(ch.Tx, team.ID)
		if err != nil {
			return err
		}
		after, err := form.over(before)
		if err != nil {
			return err
		}
		return setTerms(ch, desk, team, before, after)
	})
}

func (f TermsForm) over(terms Terms) (_ Terms, err error) {
	if f.Expires != nil {
		terms.Expires = *f.Expires
	}
	if f.Allowance != nil {
		terms.Allowance, err = parseAmount("allowance", *f.Allowance)
	}
	if f.CreditLimit != nil && err == nil {
		terms.CreditLimit, err = parseAmount("credit_limit", *f.CreditLimit)
	}
	return terms, err
}

func termsOf(tx db.Tx, teamID int64) (Terms, error) {
	allowance, err := ledger.AllowanceOf(tx, teamID)
	if err != nil {
		return Terms{}, err
	}
	balance, err := ledger.BalanceOf(tx, teamID)
	return Terms{allowance.Amount, allowance.Expires, balance.CreditLimit}, err
}

func setTerms(ch *core.Change, desk *ledger.Desk, team identity.Team, before, after Terms) error {
	if before == after {
		return nil
	}
	if after.Allowance > before.Allowance || after.CreditLimit > before.CreditLimit {
		if err := identity.NeedOpen(ch.Tx, team.ID); err != nil {
			return err
		}
	}
	if err := desk.SetAllowance(ledger.Allowance{TeamID: team.ID, Amount: after.Allowance, Expires: after.Expires}, ch.Actor.UserID); err != nil {
		return err
	}
	if err := desk.SetCreditLimit(team.ID, after.CreditLimit); err != nil {
		return err
	}
	return announce(ch, team, audit.Event{Action: "billing.terms", Before: before.fields(), After: after.fields()},
		fmt.Sprintf("%s gave %s %s", ch.Actor.Name, team.Name, after.phrase(desk.Currency)))
}

func (t Terms) fields() audit.Fields {
	return audit.Fields{"allowance": t.Allowance.String(), "allowance_expires": t.Expires, "credit_limit": t.CreditLimit.String()}
}

func (t Terms) phrase(currency string) string {
	parts := []string{"no allowance", "no credit"}
	if t.Allowance > 0 {
		parts[0] = fmt.Sprintf("a monthly allowance of %s %s that %s", t.Allowance, currency, map[bool]string{true: "expires", false: "rolls over"}[t.Expires])
	}
	if t.CreditLimit > 0 {
		parts[1] = fmt.Sprintf("a credit limit of %s %s", t.CreditLimit, currency)
	}
	return strings.Join(parts, ", and ")
}
