package demo

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"time"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
)

const (
	trickleEvery = 5 * time.Second
	topUp        = "25"
)

// Trickle makes a real call every few seconds, as the demo's agents, until ctx ends.
func (d *Demo) Trickle(ctx context.Context) {
	ticker := time.NewTicker(trickleEvery)
	defer ticker.Stop()
	for queries := 0; ; {
		a, skill := pickHabit()
		var input json.RawMessage
		if skill == badHotfix.skill {
			input, queries = awkwardQuery(queries), queries+1
		}
		// Visitors may revoke an agent or a subscription, which rightly stops its calls.
		if err := d.call(ctx, a, skill, input); err != nil && ctx.Err() == nil {
			d.app.Log.Debug("a demo call did not succeed", "agent", a.name, "skill", skill, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// pickHabit draws in proportion to past use. It leaves out the team that is to stay nearly out of budget.
func pickHabit() (picked *agent, skill string) {
	total := 0.0
	for _, a := range agents {
		if a.team == tightTeam {
			continue
		}
		for _, h := range a.habits {
			if total += h.daily; rand.Float64()*total < h.daily { //nolint:gosec // Nothing depends on guessing it.
				picked, skill = a, h.skill
			}
		}
	}
	return picked, skill
}

// call runs a skill on an input or, without one, on its first example. It tops up the team's budget if that has run out.
func (d *Demo) call(ctx context.Context, a *agent, skill string, input json.RawMessage) error {
	if input == nil {
		input = d.skills[skill].Manifest.Examples[0].Input
	}
	actor, err := a.actor(d.app.DB.Read(ctx))
	if err != nil {
		return err
	}
	request := gateway.Request{Input: input, Purpose: purpose}
	result, err := d.app.Invoking.Invoke(ctx, actor, "", skill, request)
	if err != nil || result.Err == nil {
		return err
	}
	if result.Err.Code == fault.BudgetExceeded && !ledger.StoppedByCap(result.Err) {
		// The key keeps replicas from each making the same grant.
		key := "demo top-up " + d.app.Clock.Now().UTC().Format("2006-01-02T15")
		form := budgeting.GrantForm{Amount: topUp, Memo: "Demo top-up", IdempotencyKey: key}
		if _, err := d.app.Budgeting.Grant(ctx, authz.System(), a.team, form); err != nil {
			return err
		}
	}
	return result.Err
}
