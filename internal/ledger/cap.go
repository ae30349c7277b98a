package ledger

import (
	"github.com/jackc/pgx/v5"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/money"
)

// Spender is what a cap is on: an agent or a subscription. The other is zero.
type Spender struct{ AgentID, SubscriptionID int64 }

// Cap is the most that a spender may cost in a month, and how much of that the open month has used.
type Cap struct {
	ID     int64
	TeamID int64
	Spender
	Amount, Spent, Held money.Amount
}

func spendersOf(agentID, subscriptionID int64) [2]Spender {
	return [2]Spender{{AgentID: agentID}, {SubscriptionID: subscriptionID}}
}

func (s Spender) column() (name string, id int64) {
	if s.AgentID != 0 {
		return "agent_id", s.AgentID
	}
	return "subscription_id", s.SubscriptionID
}

// SetCap caps one of a team's spenders. What it has already cost this month counts.
func (d *Desk) SetCap(teamID int64, spender Spender, amount money.Amount) error {
	if amount < 0 || amount > money.Max {
		return fault.Field("monthly_cap", "The cap must be from zero to %s.", money.Max)
	}
	column, id := spender.column()
	changed := d.tx.Exec(`UPDATE spending_caps SET amount = ? WHERE `+column+` = ?`, int64(amount), id)
	if changed.Error != nil || changed.RowsAffected > 0 {
		return changed.Error
	}
	return d.tx.Exec(`
		INSERT INTO spending_caps (team_id, `+column+`, amount, spent, held) VALUES (@team, @id, @amount,
			(SELECT coalesce(sum(cost), 0) FROM ledger_days WHERE team_id = @team AND day >= @month AND `+column+` = @id AND corrects = ''),
			(SELECT coalesce(sum(amount), 0) FROM holds WHERE `+column+` = @id))`,
		map[string]any{"team": teamID, "id": id, "amount": int64(amount), "month": d.Open.First()}).Error
}

// RemoveCap lifts a spender's cap, if it has one.
func (d *Desk) RemoveCap(spender Spender) error {
	column, id := spender.column()
	return d.tx.Exec(`DELETE FROM spending_caps WHERE `+column+` = ?`, id).Error
}

// creditCaps gives back what was refunded of the open month's charges.
func (d *Desk) creditCaps(entries []*Entry) error {
	refunded := map[Spender]money.Amount{}
	for _, e := range entries {
		if e.Kind == KindRefund && e.Month == d.Open && e.Corrects.IsZero() {
			for _, spender := range spendersOf(e.AgentID, e.SubscriptionID) {
				refunded[spender] += e.Amount
			}
		}
	}
	for spender, amount := range refunded {
		column, id := spender.column()
		if err := d.tx.Exec(`UPDATE spending_caps SET spent = spent - ? WHERE `+column+` = ?`, int64(amount), id).Error; err != nil {
			return err
		}
	}
	return nil
}

type openCap struct {
	Cap
	asRead Cap
}

func queueCaps(batch *pgx.Batch, holds []Hold, caps map[Spender]*openCap) {
	batch.Queue(`
		SELECT id, agent_id, 0, amount, spent, held FROM spending_caps WHERE agent_id = ANY($1) UNION ALL
		SELECT id, 0, subscription_id, amount, spent, held FROM spending_caps WHERE subscription_id = ANY($2)`,
		db.Column(holds, func(h *Hold) int64 { return h.AgentID }),
		db.Column(holds, func(h *Hold) int64 { return h.SubscriptionID })).Query(func(rows pgx.Rows) error {
		var c Cap
		_, err := pgx.ForEachRow(rows, []any{&c.ID, &c.AgentID, &c.SubscriptionID, (*int64)(&c.Amount), (*int64)(&c.Spent), (*int64)(&c.Held)}, func() error {
			caps[c.Spender] = &openCap{c, c}
			return nil
		})
		return err
	})
}

func queueCapTotals(batch *pgx.Batch, caps map[Spender]*openCap) {
	for _, c := range caps {
		if c.Cap != c.asRead {
			batch.Queue(`UPDATE spending_caps SET spent = $1, held = $2 WHERE id = $3`, int64(c.Spent), int64(c.Held), c.ID)
		}
	}
}
