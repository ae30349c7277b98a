package demo

import (
	"context"
	"time"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// tightTeam is granted only what it will spend, so that it is always nearly out of budget.
const tightTeam = growth

const monthlyGrant = 50 * money.Unit

// grantBudgets funds each team on the first day: by standing terms, or else by a grant as each month begins.
func grantBudgets(s *story) {
	first, last := s.settings.Month(s.day(0)), s.settings.Month(s.until)
	for _, team := range teams {
		if terms, has := standingTerms[team.slug]; has {
			s.on(0, financeEmail, func(ctx context.Context, actor authz.Actor) error {
				return s.app.Budgeting.SetTerms(ctx, actor, team.slug, terms)
			})
			continue
		}
		var granted money.Amount
		for month := first; month != last.Add(1); month = month.Add(1) {
			amount := monthlyGrant
			if team.slug == tightTeam {
				amount = max(s.spentThrough(team.slug, month)/money.Unit*money.Unit+2*money.Unit-granted, money.Unit)
			}
			granted += amount
			grant := func(ctx context.Context, actor authz.Actor) error {
				_, err := s.app.Budgeting.Grant(ctx, actor, team.slug, budgeting.GrantForm{Amount: amount.String(), Memo: "Demo budget for " + month.String()})
				return err
			}
			if month == first {
				s.on(0, financeEmail, grant)
				continue
			}
			// The microseconds keep the steps apart, and ahead of the month's first call.
			at := s.settings.Start(month.First()).Add(time.Duration(len(s.steps)) * time.Microsecond)
			s.steps = append(s.steps, step{at, financeEmail, grant})
		}
	}
}

// spentThrough is what a team's planned calls cost, at first prices, up to the end of a month.
func (s *story) spentThrough(team string, month ledger.Month) (total money.Amount) {
	end := s.settings.Start(month.Add(1).First())
	for _, c := range s.calls {
		if c.agent.team == team && offerings[c.skill].team != team && c.outcome == gateway.Succeeded && c.startedAt.Before(end) {
			_, cost := s.skills[c.skill].Manifest.Price.Charge(c.duration, &c.units)
			total += cost
		}
	}
	return total
}
