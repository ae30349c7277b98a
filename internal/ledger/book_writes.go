package ledger

import (
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"skillyard/internal/db"
)

func queueHolds(batch *pgx.Batch, holds []Hold) {
	if len(holds) == 0 {
		return
	}
	batch.Queue(`
		INSERT INTO holds (call_id, team_id, agent_id, user_id, skill_id, version_id, provider_team_id,
			amount, started_at, expires_at, subscription_id)
		SELECT unnest($1::uuid[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::bigint[]),
			unnest($5::bigint[]), unnest($6::bigint[]), unnest($7::bigint[]), unnest($8::bigint[]),
			unnest($9::timestamptz[]), unnest($10::timestamptz[]), unnest($11::bigint[])`,
		db.Column(holds, func(h *Hold) pgtype.UUID { return db.UUID(h.CallID) }),
		db.Column(holds, func(h *Hold) int64 { return h.TeamID }),
		db.Column(holds, func(h *Hold) int64 { return h.AgentID }),
		db.Column(holds, func(h *Hold) int64 { return h.UserID }),
		db.Column(holds, func(h *Hold) int64 { return h.SkillID }),
		db.Column(holds, func(h *Hold) int64 { return h.VersionID }),
		db.Column(holds, func(h *Hold) int64 { return h.ProviderTeamID }),
		db.Column(holds, func(h *Hold) int64 { return int64(h.Amount) }),
		db.Column(holds, func(h *Hold) time.Time { return h.StartedAt }),
		db.Column(holds, func(h *Hold) time.Time { return h.ExpiresAt }),
		db.Column(holds, func(h *Hold) int64 { return h.SubscriptionID }))
}

func queueCharges(batch *pgx.Batch, charges []charge, now time.Time, month Month, day time.Time) {
	if len(charges) == 0 {
		return
	}
	batch.Queue(`
		INSERT INTO ledger_entries (kind, at, month, day, call_id, from_account, to_account, amount, units,
			team_id, provider_team_id, version_id, agent_id, user_id, subscription_id)
		SELECT 'charge', $1, $2, $3, unnest($4::uuid[]), unnest($5::bigint[]), unnest($6::bigint[]),
			unnest($7::bigint[]), unnest($8::bigint[]), unnest($9::bigint[]), unnest($10::bigint[]),
			unnest($11::bigint[]), NULLIF(unnest($12::bigint[]), 0), NULLIF(unnest($13::bigint[]), 0),
			NULLIF(unnest($14::bigint[]), 0)`,
		now, month.First(), month.nearest(day),
		db.Column(charges, func(c *charge) pgtype.UUID { return db.UUID(c.CallID) }),
		db.Column(charges, func(c *charge) int64 { return c.from }),
		db.Column(charges, func(c *charge) int64 { return c.to }),
		db.Column(charges, func(c *charge) int64 { return int64(c.cost) }),
		db.Column(charges, func(c *charge) int64 { return c.units }),
		db.Column(charges, func(c *charge) int64 { return c.TeamID }),
		db.Column(charges, func(c *charge) int64 { return c.ProviderTeamID }),
		db.Column(charges, func(c *charge) int64 { return c.VersionID }),
		db.Column(charges, func(c *charge) int64 { return c.AgentID }),
		db.Column(charges, func(c *charge) int64 { return c.UserID }),
		db.Column(charges, func(c *charge) int64 { return c.SubscriptionID }))
}

func queueTotals(batch *pgx.Batch, accounts []account) {
	if len(accounts) == 0 {
		return
	}
	batch.Queue(`
		UPDATE accounts a SET balance = n.balance, held = n.held, spent = n.spent
		FROM (SELECT unnest($1::bigint[]) AS id, unnest($2::bigint[]) AS balance,
			unnest($3::bigint[]) AS held, unnest($4::bigint[]) AS spent) n
		WHERE a.id = n.id`,
		db.Column(accounts, func(a *account) int64 { return a.ID }),
		db.Column(accounts, func(a *account) int64 { return int64(a.Balance) }),
		db.Column(accounts, func(a *account) int64 { return int64(a.Held) }),
		db.Column(accounts, func(a *account) int64 { return int64(a.Spent) }))
}
