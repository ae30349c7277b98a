package budgeting

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Requests lists a team's requests or, if slug is empty, those of every team that the actor may read.
func (s *Service) Requests(ctx context.Context, actor authz.Actor, slug string, status ledger.RequestStatus, page paging.Request) (none paging.Page[query.BudgetRequest], err error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return none, err
	}
	if !slices.Contains([]ledger.RequestStatus{"", ledger.Pending, ledger.Approved, ledger.Declined, ledger.Withdrawn}, status) {
		return none, fault.Field("status", "The status must be pending, approved, declined or withdrawn.")
	}
	return query.BudgetRequests(s.DB.Read(ctx), scope, status, page)
}

// Request asks finance for more.
func (s *Service) Request(ctx context.Context, actor authz.Actor, slug, amount, reason string) (r query.BudgetRequest, err error) {
	team, err := s.TeamFor(ctx, actor, authz.RequestBudget, slug)
	if err != nil {
		return r, err
	}
	r = query.BudgetRequest{Team: team.Slug, TeamName: team.Name, By: actor.Name}
	if r.Amount, err = parseAmount("amount", amount); err != nil {
		return r, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		const action = "budget.request"
		settings, err := ledger.ReadSettings(ch.Tx)
		if err != nil {
			return err
		}
		r.TeamID, r.RequestedBy, r.Reason, r.CreatedAt = team.ID, actor.UserID, reason, ch.Now
		if err := team.CheckOpen(); err != nil {
			return err
		}
		if err := ledger.Ask(ch.Tx, &r.BudgetRequest); err != nil {
			return err
		}
		if err := record(ch, team, audit.Event{Action: action, After: requestFields(r.BudgetRequest)}); err != nil {
			return err
		}
		return ch.NotifyWhoMay(authz.Grant, notify.Message{
			Kind: action, Link: budgetPath(team.Slug), Title: fmt.Sprintf("%s asks for %s %s more", team.Name, r.Amount, settings.Currency),
		})
	})
	return r, err
}

// Approve grants what a request asks for, or amount if that is not empty.
func (s *Service) Approve(ctx context.Context, actor authz.Actor, slug string, id int64, amount, note string) (ended query.BudgetRequest, err error) {
	team, err := s.TeamFor(ctx, actor, authz.Grant, slug)
	if err != nil {
		return ended, err
	}
	err = s.changeLimits(ctx, actor, []int64{team.ID}, func(ch *core.Change, desk *ledger.Desk) error {
		r, err := ledger.PendingRequest(ch.Tx, team.ID, id)
		if r.Granted = r.Amount; err == nil && strings.TrimSpace(amount) != "" {
			r.Granted, err = parseAmount("amount", amount)
		}
		if err != nil {
			return err
		}
		if _, err := desk.Fund(&ledger.Grant{TeamID: team.ID, UserID: actor.UserID, Amount: r.Granted, Memo: r.Reason}); err != nil {
			return err
		}
		if err := checkFundable(ch, team.ID); err != nil {
			return err
		}
		ended, err = end(ch, team, r, ledger.Approved, note)
		return err
	})
	return ended, err
}

// Decline refuses a request.
func (s *Service) Decline(ctx context.Context, actor authz.Actor, slug string, id int64, note string) (query.BudgetRequest, error) {
	return s.drop(ctx, actor, authz.Grant, slug, id, ledger.Declined, note)
}

// Withdraw takes back a request that finance has not decided.
func (s *Service) Withdraw(ctx context.Context, actor authz.Actor, slug string, id int64) error {
	_, err := s.drop(ctx, actor, authz.RequestBudget, slug, id, ledger.Withdrawn, "")
	return err
}

func (s *Service) drop(ctx context.Context, actor authz.Actor, action authz.Action, slug string, id int64, status ledger.RequestStatus, note string) (ended query.BudgetRequest, err error) {
	team, err := s.TeamFor(ctx, actor, action, slug)
	if err != nil {
		return ended, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		r, err := ledger.PendingRequest(ch.Tx, team.ID, id)
		if err == nil {
			ended, err = end(ch, team, r, status, note)
		}
		return err
	})
	return ended, err
}

var endActions = map[ledger.RequestStatus]string{ledger.Approved: "budget.approve", ledger.Declined: "budget.decline", ledger.Withdrawn: "budget.withdraw"}

func end(ch *core.Change, team identity.Team, r ledger.BudgetRequest, status ledger.RequestStatus, note string) (ended query.BudgetRequest, err error) {
	if err := r.End(ch.Tx, status, note, ch.Now); err != nil {
		return ended, err
	}
	asker, err := identity.UserByID(ch.Tx, r.RequestedBy)
	if err != nil {
		return ended, err
	}
	ended = query.BudgetRequest{BudgetRequest: r, Team: team.Slug, TeamName: team.Name, By: asker.Name}
	if err := record(ch, team, audit.Event{Action: endActions[status], After: requestFields(r)}); err != nil || status == ledger.Withdrawn {
		return ended, err
	}
	settings, err := ledger.ReadSettings(ch.Tx)
	if err != nil {
		return ended, err
	}
	title := fmt.Sprintf("%s %s the request of %s for %s %s", ch.Actor.Name, status, team.Name, r.Amount, settings.Currency)
	if status == ledger.Approved && r.Granted != r.Amount {
		title += fmt.Sprintf(", with %s %s", r.Granted, settings.Currency)
	}
	return ended, ch.NotifyTeam(team.ID, authz.RequestBudget, notify.Message{Kind: endActions[status], Title: title, Link: budgetPath(team.Slug)})
}

func requestFields(r ledger.BudgetRequest) audit.Fields {
	return audit.Fields{"request": r.ID, "amount": r.Amount.String(), "reason": r.Reason, "granted": r.Granted.String(), "note": r.Note}
}
