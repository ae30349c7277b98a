package ledger

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"skillyard/internal/db"
	"skillyard/internal/money"
)

// HoldGrace is how long a hold outlasts its call's deadline.
const HoldGrace = time.Minute

// Parties says who calls what. Zero stands for none.
type Parties struct {
	TeamID         int64
	AgentID        int64
	UserID         int64
	SkillID        int64
	VersionID      int64
	ProviderTeamID int64
}

// Hold reserves money for a running call. It says enough to account for the call should its server die.
type Hold struct {
	CallID uuid.UUID
	Parties
	SubscriptionID int64
	Amount         money.Amount
	StartedAt      time.Time
	ExpiresAt      time.Time
}

// Expired reports whether the hold can no longer be charged.
func (h Hold) Expired(now time.Time) bool { return now.After(h.ExpiresAt) }

const selectHolds = `SELECT call_id, team_id, agent_id, user_id, skill_id, version_id, provider_team_id,
	subscription_id, amount, started_at, expires_at FROM holds `

func scanHold(row pgx.CollectableRow) (h Hold, err error) {
	err = row.Scan((*[16]byte)(&h.CallID), &h.TeamID, &h.AgentID, &h.UserID, &h.SkillID, &h.VersionID, &h.ProviderTeamID,
		&h.SubscriptionID, (*int64)(&h.Amount), &h.StartedAt, &h.ExpiresAt)
	return h, err
}

// ExpiredHolds lists the holds whose time is up. It takes no lock, so any may be gone already.
func ExpiredHolds(ctx context.Context, database *db.DB, now time.Time) ([]Hold, error) {
	rows, err := database.Pool.Query(ctx, selectHolds+`WHERE expires_at < $1`, now)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scanHold)
}
