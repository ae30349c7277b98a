package budgeting

import (
	"context"
	"fmt"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
)

// GrantForm is a grant as it was typed.
type GrantForm struct {
	Amount string
	Memo   string
	// IdempotencyKey, if not empty, makes a repeat return the first grant. A page puts a random one in its form.
	IdempotencyKey string
}

// Grant adds to a team's budget and tells its owners.
func (s *Service) Grant(ctx context.Context, actor authz.Actor, slug string, form GrantForm) (ledger.Grant, error) {
	team, err := s.TeamFor(ctx, actor, authz.Grant, slug)
	if err != nil {
		return ledger.Grant{}, err
	}
	amount, err := parseAmount("amount", form.Amount)
	if err != nil {
		return ledger.Grant{}, err
	}
	grant := ledger.Grant{TeamID: team.ID, UserID: actor.UserID, Amount: amount, Memo: form.Memo, RequestKey: form.IdempotencyKey}
	err = s.changeLimits(ctx, actor, []int64{team.ID}, func(ch *core.Change, desk *ledger.Desk) error {
		return fund(ch, desk, team, &grant)
	})
	return grant, err
}

func fund(ch *core.Change, desk *ledger.Desk, team identity.Team, grant *ledger.Grant) error {
	if repeat, err := desk.Fund(grant); repeat || err != nil {
		return err
	}
	if err := checkFundable(ch, team.ID); err != nil {
		return err
	}
	return announce(ch, team, audit.Event{Action: "billing.grant", After: audit.Fields{
		"entry": grant.ID, "amount": grant.Amount.String(), "currency": desk.Currency, "memo": grant.Memo,
	}}, fmt.Sprintf("%s granted %s %s to %s", ch.Actor.Name, grant.Amount, desk.Currency, team.Name))
}

// checkFundable follows a grant. It lets an archived team's debt be paid, and gives it nothing more.
func checkFundable(ch *core.Change, teamID int64) error {
	balance, err := ledger.BalanceOf(ch.Tx, teamID)
	if err != nil || balance.Net() <= 0 {
		return err
	}
	return identity.NeedOpen(ch.Tx, teamID)
}
