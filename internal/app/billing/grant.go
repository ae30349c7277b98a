package billing

import (
	"context"
	"fmt"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/notify"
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
	amount, err := money.Parse(form.Amount)
	if err != nil {
		return ledger.Grant{}, fault.Field("amount", "The amount %v.", err)
	}
	grant := ledger.Grant{TeamID: team.ID, UserID: actor.UserID, Amount: amount, Memo: form.Memo, RequestKey: form.IdempotencyKey}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if repeat, err := ledger.Fund(ch.Tx, s.Clock, &grant); repeat || err != nil {
			return err
		}
		return announce(ch, team, grant)
	})
	return grant, err
}

func announce(ch *core.Change, team identity.Team, grant ledger.Grant) error {
	const action = "billing.grant"
	settings, err := ledger.ReadSettings(ch.Tx)
	if err != nil {
		return err
	}
	err = ch.Audit(audit.Event{Action: action, TeamID: team.ID, Target: team.Slug, After: audit.Fields{
		"entry": grant.ID, "amount": grant.Amount.String(), "currency": settings.Currency, "memo": grant.Memo,
	}})
	if err != nil {
		return err
	}
	owners, err := identity.MembersWithRole(ch.Tx, team.ID, authz.Owner)
	if err != nil {
		return err
	}
	return ch.Notify(owners, notify.Message{
		Kind: action, Link: "/teams/" + team.Slug + "/billing",
		Title: fmt.Sprintf("%s granted %s %s to %s", ch.Actor.Name, grant.Amount, settings.Currency, team.Name),
	})
}
