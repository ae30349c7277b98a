// Package async keeps the calls that were answered "pending" until they are settled: who has the
// turn to work on each, what it waits for, and where its ending is to be sent.
package async

import (
	"time"

	"github.com/google/uuid"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// State is where an open call stands. The values are stored.
type State string

// The states.
const (
	Queued  State = "queued"
	Running State = "running"
	// Waiting is for a callback or an approval.
	Waiting State = "waiting"
	// Ended is settled, but not yet announced.
	Ended State = "ended"
)

// Stop is why a call was ended from outside its run. The values are stored.
type Stop string

// The reasons.
const (
	Cancelled  Stop = "cancelled"
	Terminated Stop = "terminated"
	Expired    Stop = "expired"
	Erased     Stop = "erased"
	// Lost means that its server went away, and that it is not safe to run again.
	Lost Stop = "lost"
)

// Parties says who calls what. Zero stands for none.
type Parties struct {
	TeamID         int64
	AgentID        int64
	UserID         int64
	SkillID        int64
	VersionID      int64
	ProviderTeamID int64
}

// Call is an open call, without its payloads.
type Call struct {
	ID uuid.UUID
	Parties
	TraceID, AuthorizedBy string
	EndUser               []byte
	Terminations          int
	// Repeatable is true if it may run again after an unknown outcome.
	Repeatable bool
	// ExpiresAt ends its present wait. No wait goes on past ClosesAt.
	StartedAt, ExpiresAt, ClosesAt time.Time

	State State
	Turn  int64
	// Lapses counts the turns that ended with their server.
	Lapses int
	// Begun is true once the skill may have been given the input.
	Begun bool
	// Lapsed is true if it is running and its lease is over.
	Lapsed bool
	// Answered is true once its callback has come.
	Answered     bool
	Stop         Stop
	CallbackHash []byte
}

// Over reports whether the call has ended, or its ending has been decided.
func (c Call) Over() bool { return c.State == Ended || c.Stop != "" }

// Ending is how a call ended.
type Ending struct {
	CallID  uuid.UUID
	Outcome string
	// Code is the error's, or empty.
	Code string
	// Stop is empty if the call's own turn ended it.
	Stop Stop
}

const selectCall = `SELECT id, team_id, agent_id, user_id, skill_id, version_id, provider_team_id, trace_id, authorized_by,
	end_user, terminations, repeatable, started_at, expires_at, closes_at, state, turn, lapses, begun, stop, callback_hash,
	state = 'running' AND lease_until <= now() AS lapsed, answer IS NOT NULL AS answered FROM open_calls WHERE id = ?`

// Find fails with NOT_FOUND for a call that is not open.
func Find(tx db.Tx, id uuid.UUID) (Call, error) { return find(tx, selectCall, id) }

// Lock is Find for a change.
func Lock(tx db.Tx, id uuid.UUID) (Call, error) { return find(tx, selectCall+" FOR UPDATE", id) }

func find(tx db.Tx, query string, id uuid.UUID) (call Call, err error) {
	if err = tx.Raw(query, id).Scan(&call).Error; err == nil && call.ID == uuid.Nil {
		err = fault.New(fault.NotFound, "Call %s is not open.", id)
	}
	return call, err
}

// Payloads is what is sealed of a call: its request and progress, and its callback's answer.
type Payloads struct{ Sealed, Answer []byte }

// PayloadsOf gives nothing for a call that has ended.
func PayloadsOf(tx db.Tx, id uuid.UUID) (p Payloads, err error) {
	err = tx.Raw(`SELECT sealed, answer FROM open_calls WHERE id = ?`, id).Scan(&p).Error
	return p, err
}

// HasQueued reports whether a team has n or more calls in the queue.
func HasQueued(tx db.Tx, teamID int64, n int) (has bool, err error) {
	err = tx.Raw(`SELECT EXISTS (SELECT FROM open_calls WHERE team_id = ? AND state = 'queued' OFFSET ?)`, teamID, n-1).Scan(&has).Error
	return has, err
}

// NextQueued is a skill's oldest queued call of the team after that one, so that teams take turns. It may be uuid.Nil.
func NextQueued(tx db.Tx, skillID, afterTeamID int64) (uuid.UUID, error) {
	const first = `(SELECT id FROM open_calls WHERE state = 'queued' AND skill_id = ? AND team_id > ? ORDER BY team_id, id LIMIT 1)`
	var next struct{ ID uuid.UUID }
	err := tx.Raw(first+` UNION ALL `+first+` LIMIT 1`, skillID, afterTeamID, skillID, 0).Scan(&next).Error
	return next.ID, err
}

// OfEndUsers lists the open calls made for those end users, by their hashes, until that time.
func OfEndUsers(tx db.Tx, hashes []db.Bytes, until time.Time) (ids []uuid.UUID, err error) {
	err = tx.Raw(`SELECT id FROM open_calls WHERE end_user IN ? AND started_at <= ?`, hashes, until).Scan(&ids).Error
	return ids, err
}

// Neglected lists calls that nobody is working on but that need something: a job, an announcement,
// or an end. Its reader decides which, under the call's lock.
func Neglected(tx db.Tx, now time.Time, limit int) (ids []uuid.UUID, err error) {
	err = tx.Raw(`
		(SELECT id FROM open_calls WHERE needs_job OR state = 'ended' OR state = 'running' AND lease_until <= now() LIMIT @limit)
		UNION (SELECT id FROM open_calls WHERE state IN ('queued', 'waiting') AND expires_at <= @now LIMIT @limit)`,
		map[string]any{"now": now, "limit": limit}).Scan(&ids).Error
	return ids, err
}

// AdmittedBefore lists a skill's calls from before its latest termination, which nothing is ending yet.
func AdmittedBefore(tx db.Tx, skillID int64, terminations int) (ids []uuid.UUID, err error) {
	err = tx.Raw(`SELECT id FROM open_calls WHERE skill_id = ? AND terminations < ? AND stop = '' AND state <> 'ended'`, skillID, terminations).Scan(&ids).Error
	return ids, err
}
