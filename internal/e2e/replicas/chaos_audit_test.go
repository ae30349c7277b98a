//go:build chaos

package replicas

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"skillyard/internal/money"
)

// recorded is a call as the database has it, and what the ledger took for it.
type recorded struct {
	ID, TraceID   string
	Cost, Charged int64
}

func (c *chaos) records() (byID map[string]recorded, chargedByTrace map[string]money.Amount) {
	byID, chargedByTrace = map[string]recorded{}, map[string]money.Amount{}
	require.NoError(c.t, c.connected(func(ctx context.Context, conn *pgx.Conn) error {
		rows, _ := conn.Query(ctx, `
			SELECT c.id::text, coalesce(c.trace_id, ''), c.cost, coalesce(e.charged, 0)::bigint
			FROM calls c LEFT JOIN (SELECT call_id, sum(amount) AS charged FROM ledger_entries GROUP BY call_id) e ON e.call_id = c.id`)
		all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[recorded])
		for _, r := range all {
			byID[r.ID] = r
			chargedByTrace[r.TraceID] += money.Amount(r.Charged)
		}
		return err
	}))
	return byID, chargedByTrace
}

// audit sets what the callers and the skill saw against what the database holds.
func (c *chaos) audit() {
	byID, chargedByTrace := c.records()
	var acknowledged, refused int
	var lost, twice, ranTwice, unearned []int
	spent := map[string]money.Amount{}
	for _, o := range c.load.orders {
		charged := chargedByTrace[o.traceID()]
		spent[o.team] += charged
		if len(o.callIDs) > 0 {
			acknowledged++
			r, found := byID[o.callIDs[0]]
			if !found || r.Cost != r.Charged || o.cost != "" && o.cost != money.Amount(r.Charged).String() {
				lost = append(lost, o.number)
			}
		} else if o.last == "BUDGET_EXCEEDED" {
			refused++
		}
		if charged > price || len(slices.Compact(o.callIDs)) > 1 {
			twice = append(twice, o.number)
		}
		if o.runs.Load() > 1 {
			ranTwice = append(ranTwice, o.number)
		}
		if charged > 0 && (o.runs.Load() == 0 || len(o.callIDs) == 0 && !o.unsure) {
			unearned = append(unearned, o.number)
		}
	}
	// Entries of one team are numbered under its lock, so this is its balance at every moment.
	overdrawn := c.count(`(
		SELECT sum(CASE WHEN call_id IS NULL THEN amount ELSE -amount END) OVER (PARTITION BY team_id ORDER BY id) AS balance FROM ledger_entries
	) history WHERE balance < 0`)
	stranded := c.count("holds")

	fmt.Printf("\n%d orders: %d acknowledged, %d refused for budget. %d calls never reported back and were swept.\n",
		len(c.load.orders), acknowledged, refused, c.count("calls WHERE abandoned"))
	if times := slices.Sorted(slices.Values(c.load.refusals)); len(times) > 0 {
		fmt.Printf("%d UNAVAILABLE before a run: median %.3f s, 99th percentile %.1f s, longest %.1f s.\n",
			len(times), times[len(times)/2].Seconds(), times[len(times)*99/100].Seconds(), slices.Max(times).Seconds())
	}
	fmt.Printf("Lost %d, charged twice %d, run twice %d, charged though refused or never run %d, budgets passed %d, holds stranded %d, unexpected answers %d.\n",
		len(lost), len(twice), len(ranTwice), len(unearned), overdrawn, stranded, len(c.load.surprises))

	t := c.t
	assert.Positive(t, acknowledged)
	assert.Positive(t, refused, "no budget was put to the test")
	assert.Empty(t, lost, "acknowledged and lost")
	assert.Empty(t, twice, "charged twice")
	assert.Empty(t, ranTwice, "run twice")
	assert.Empty(t, unearned, "charged though refused or never run")
	assert.Zero(t, overdrawn, "a budget was passed")
	assert.Zero(t, stranded, "holds are stranded")
	for _, surprise := range c.load.surprises[:min(20, len(c.load.surprises))] {
		t.Error(surprise)
	}
	var earned money.Amount
	for _, team := range teams {
		earned += spent[team]
		assert.Equal(t, spent[team].String(), c.Balance(team, "spent"), team)
		assert.Equal(t, (c.load.granted[team] - spent[team]).String(), c.Balance(team, "available"), team)
		assert.Equal(t, "0.00", c.Balance(team, "held"), team)
	}
	assert.Equal(t, earned.String(), c.Balance("maker", "earned"))
	assert.JSONEq(t, `{"ok": true, "problems": []}`, c.Get("/ledger/verify").Body)
}
