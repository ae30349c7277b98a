package demo

import (
	"context"
	"fmt"
	"time"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
)

// standingTerms fund the teams that need no grants.
var standingTerms = map[string]budgeting.TermsForm{
	support:  {Allowance: new("100"), Expires: new(true)},
	payments: {Allowance: new("200")},
	data:     {CreditLimit: new("250")},
}

// setLimits adds cost centres, requests for more, and caps.
func setLimits(s *story) {
	s.on(0, financeEmail, func(ctx context.Context, actor authz.Actor) error {
		file := "team,cost centre\n"
		for i, team := range teams {
			file += fmt.Sprintf("%s,CC-%d00\n", team.slug, 41+i/2)
		}
		preview, err := s.app.Budgeting.Preview(ctx, actor, "demo-cost-centres.csv", []byte(file))
		if err == nil {
			_, err = s.app.Budgeting.Apply(ctx, actor, preview.ID)
		}
		return err
	})
	s.on(30, financeEmail, func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Budgeting.SetCostCentre(ctx, actor, growth, "CC-5100", s.settings.Day(s.day(30)).Format(time.DateOnly))
		return err
	})

	ask := func(day int, team, amount, reason string) {
		s.on(day, maintainerOf(team), func(ctx context.Context, actor authz.Actor) error {
			_, err := s.app.Budgeting.Request(ctx, actor, team, amount, reason)
			return err
		})
	}
	ask(26, support, "40", "Demo request: we are starting to profile customers' CSV files.")
	s.on(27, financeEmail, func(ctx context.Context, actor authz.Actor) error {
		waiting, err := s.app.Budgeting.Requests(ctx, actor, support, ledger.Pending, paging.Request{})
		if err == nil {
			_, err = s.app.Budgeting.Approve(ctx, actor, support, waiting.Items[0].ID, "25", "Ask again if the trial goes well.")
		}
		return err
	})
	ask(40, tightTeam, "30", "Demo request: the next campaign needs more experiments checked.")

	// On the last day, so that no cap stops a call of the story.
	for _, c := range []struct{ name, amount string }{{"demo-help-desk", "90"}, {"demo-article-editor", "15"}} {
		s.on(days-1, maintainerOf(support), func(ctx context.Context, actor authz.Actor) error {
			spenders, err := s.app.Budgeting.Spenders(ctx, actor, support)
			for _, spender := range spenders {
				if spender.Name == c.name {
					_, err = s.app.Budgeting.SetCap(ctx, actor, support, spender.Spender, c.amount)
				}
			}
			return err
		})
	}
}
