package privacy

import (
	"context"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/gateway"
	"skillyard/internal/search"
	"skillyard/internal/text"
)

const (
	// longestCall is an hour for the skill, an hour for its backup, and time to settle.
	longestCall = 2*time.Hour + 5*time.Minute
	// learningLag is how long after a call a replica may still be writing the words of its task.
	learningLag = 30 * time.Second
	maxUserID   = 255
)

type erasure struct {
	ID    int64
	At    time.Time
	Swept bool
}

// Erase removes the payloads of the calls that a team made for one end user, or that any team did if team
// is empty. It returns how many recorded calls still had something to erase.
func (s *Service) Erase(ctx context.Context, actor authz.Actor, team, userID string) (erased int64, err error) {
	teamID, err := s.erasingTeam(ctx, actor, team)
	if err != nil {
		return 0, err
	}
	if userID, err = text.Required("user_id", userID, maxUserID); err != nil {
		return 0, err
	}
	hashes := []db.Bytes{calls.HashEndUser(teamID, userID).Bytes()}
	if team == "" {
		if hashes, err = calls.EndUserHashes(s.DB.Read(ctx), userID); err != nil {
			return 0, err
		}
	}
	// First, so that they have records to be counted.
	if err := s.EndOpenCalls(ctx, hashes, s.Clock.Now()); err != nil {
		return 0, err
	}
	var e erasure
	err = s.Change(ctx, actor, func(ch *core.Change) (err error) {
		e, erased, err = beginErasure(ch, teamID, hashes)
		return err
	})
	if err != nil {
		return 0, err
	}
	// If this is cut off, FinishErasures goes on with it.
	return erased, errors.Join(s.ForgetErased(ctx), s.sweep(ctx, e))
}

func (s *Service) erasingTeam(ctx context.Context, actor authz.Actor, slug string) (int64, error) {
	if slug == "" {
		return 0, s.Authorize(actor, authz.ErasePayloads, authz.Org())
	}
	team, err := s.TeamFor(ctx, actor, authz.ErasePayloads, slug)
	return team.ID, err
}

func beginErasure(ch *core.Change, teamID int64, hashes []db.Bytes) (e erasure, erased int64, err error) {
	inHex := make([]string, len(hashes))
	for i, hash := range hashes {
		inHex[i] = hex.EncodeToString(hash)
	}
	err = ch.Raw(`INSERT INTO erasures (at, end_users) VALUES (?, ARRAY(SELECT decode(unnest(string_to_array(?, ' ')), 'hex')))
		RETURNING id, at, swept`, ch.Now, strings.Join(inHex, " ")).Scan(&e).Error
	if err != nil {
		return e, 0, err
	}
	// The team may have searched for them, and made no call.
	if err := search.DeleteMissesOf(ch.Tx, teamID); err != nil {
		return e, 0, err
	}
	var found []struct {
		EndUser string
		Calls   int64
	}
	err = ch.Raw(`SELECT encode(end_user, 'hex') AS end_user, count(*) FILTER (WHERE NOT starts_with(trace, ?)) AS calls
		FROM calls WHERE `+ofErasure+` GROUP BY 1 ORDER BY 1`, erasedTrace, e.ID).Scan(&found).Error
	if err != nil {
		return e, 0, err
	}
	named := []string{}
	for _, row := range found {
		named, erased = append(named, row.EndUser), erased+row.Calls
	}
	return e, erased, ch.Audit(audit.Event{
		Action: "payloads.erase", TeamID: teamID, Target: "erasure " + strconv.FormatInt(e.ID, 10), After: audit.Fields{"end_users": named, "calls": erased},
	})
}

const ofErasure = `end_user = ANY((SELECT end_users FROM erasures WHERE id = ?)::bytea[])`

// sweep erases the calls begun before e, and those that they made. After the first time, it looks only at
// those that may have been running.
func (s *Service) sweep(ctx context.Context, e erasure) error {
	if err := s.endOpenCalls(ctx, e); err != nil {
		return err
	}
	var since, after uuid.UUID
	if e.Swept {
		since = gateway.NewCallID(e.At.Add(-longestCall))
	}
	for afterUser, more := (db.Bytes{}), true; more; {
		var batch []erasedCall
		err := s.DB.Tx(ctx, func(tx db.Tx) error {
			err := tx.Raw(`SELECT id, end_user, skill_id, team_id FROM calls
				WHERE `+ofErasure+` AND id > ? AND (end_user, id) > (?::bytea, ?::uuid)
					AND (started_at <= ? OR substring(trace FROM '"parent_call":"([0-9a-f-]{36})"')::uuid <= ?)
					AND (NOT starts_with(trace, ?) OR started_at + duration_us * interval '1 microsecond' > ?)
				ORDER BY end_user, id LIMIT ?`,
				e.ID, since, afterUser, after, e.At, gateway.NewCallID(e.At), erasedTrace, s.Clock.Now().Add(-learningLag), batchSize).Scan(&batch).Error
			if err != nil || len(batch) == 0 {
				return err
			}
			return eraseCalls(tx, batch)
		})
		if err != nil {
			return err
		}
		if more = len(batch) == batchSize; more {
			afterUser, after = batch[batchSize-1].EndUser, batch[batchSize-1].ID
		}
	}
	return s.DB.Read(ctx).Exec("UPDATE erasures SET swept = true WHERE id = ? AND NOT swept", e.ID).Error
}

// endOpenCalls is for the calls that were being parked as the erasure began.
func (s *Service) endOpenCalls(ctx context.Context, e erasure) error {
	var rows []struct{ EndUser []byte }
	err := s.DB.Read(ctx).Raw(`SELECT DISTINCT end_user FROM open_calls WHERE `+ofErasure, e.ID).Scan(&rows).Error
	for _, row := range rows {
		err = errors.Join(err, s.EndOpenCalls(ctx, []db.Bytes{row.EndUser}, e.At))
	}
	return err
}

type erasedCall struct {
	ID              uuid.UUID
	EndUser         []byte
	SkillID, TeamID int64
}

func eraseCalls(tx db.Tx, batch []erasedCall) error {
	ids, taught := make([]uuid.UUID, len(batch)), map[[2]int64]bool{}
	for i, call := range batch {
		ids[i], taught[[2]int64{call.SkillID, call.TeamID}] = call.ID, true
	}
	if err := removePayloads(tx, ids, gateway.Erased); err != nil {
		return err
	}
	// Neither learned words nor those of a fruitless search say whose task they came from.
	var teamIDs []int64
	for pair := range taught {
		if err := search.Unlearn(tx, pair[0], pair[1]); err != nil {
			return err
		}
		teamIDs = append(teamIDs, pair[1])
	}
	if err := search.DeleteMissesOf(tx, teamIDs...); err != nil {
		return err
	}
	return calls.EraseResults(tx, ids)
}

// FinishErasures goes on with erasures that were cut off, and erases the calls that were running.
func (s *Service) FinishErasures(ctx context.Context) error {
	var open []erasure
	now := s.Clock.Now()
	err := s.DB.Read(ctx).Raw("SELECT id, at, swept FROM erasures ORDER BY id").Scan(&open).Error
	for _, e := range open {
		if failed := s.sweep(ctx, e); failed != nil {
			err = errors.Join(err, failed)
		} else if now.Sub(e.At) > longestCall {
			err = errors.Join(err, s.DB.Read(ctx).Exec("DELETE FROM erasures WHERE id = ?", e.ID).Error)
		}
	}
	return err
}

// ForgetErased takes erased end users out of this replica's memory. It queries only after a change.
func (s *Service) ForgetErased(ctx context.Context) error {
	s.forgetting.Lock()
	defer s.forgetting.Unlock()
	erasures, err := s.erasures.Get(struct{}{}, func() (gateway.Erasures, error) {
		var rows []struct {
			EndUser []byte
			At      time.Time
		}
		err := s.DB.Read(ctx).Raw("SELECT unnest(end_users) AS end_user, at FROM erasures ORDER BY at").Scan(&rows).Error
		erasures := gateway.Erasures{}
		for _, row := range rows {
			// The database drops what is finer than a microsecond.
			erasures[calls.EndUser(row.EndUser)] = row.At.Add(time.Microsecond)
		}
		return erasures, err
	})
	if err == nil {
		s.gateway.Forget(erasures)
	}
	return err
}
