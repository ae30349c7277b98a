package demo

import (
	"context"
	"time"

	"skillyard/internal/app"
	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// The audit entries that open and close a load.
const (
	loadBegun    = "demo.begin"
	loadFinished = "demo.finish"
)

// progress is how far an earlier start got.
type progress struct {
	// Until is when the story ends. It is nil if no load has begun.
	Until    *time.Time
	Finished bool
}

func (d *Demo) load(ctx context.Context, deps app.Deps) error {
	var earlier progress
	err := d.app.DB.Read(ctx).Raw(`
		SELECT max((after->>'until')::timestamptz) AS until, coalesce(bool_or(action = ?), false) AS finished
		FROM audit_entries WHERE action IN (?, ?)`, loadFinished, loadBegun, loadFinished).Scan(&earlier).Error
	if err != nil || earlier.Finished {
		return err
	}
	until := d.app.Clock.Now().Truncate(time.Second)
	if earlier.Until != nil {
		until = *earlier.Until
	}
	moved := clock.At(until)
	// The past mails nobody.
	deps.Clock, deps.Mail = moved, nil
	past, err := app.New(deps)
	if err != nil {
		return err
	}
	defer past.Close()

	s, err := writeStory(ctx, past, moved, d.skills, until)
	if err != nil {
		return err
	}
	if earlier.Until == nil {
		moved.Set(s.day(0))
		if err := past.Change(ctx, authz.System(), s.claimDatabase); err != nil {
			return err
		}
	}
	past.Log.Info("loading the demo organisation", "resumed", earlier.Until != nil)
	if err := s.play(ctx); err != nil {
		return err
	}
	if err := s.runWorkflows(ctx); err != nil {
		return err
	}
	if err := s.leaveEvidence(ctx); err != nil {
		return err
	}
	if err := s.reportOutsideTools(ctx); err != nil {
		return err
	}
	if err := s.reportEdgeCounts(ctx); err != nil {
		return err
	}
	if err := s.searchInVain(ctx); err != nil {
		return err
	}
	return d.app.Change(ctx, authz.System(), func(ch *core.Change) error {
		return ch.Audit(audit.Event{Action: loadFinished, Target: organisationName})
	})
}

// claimDatabase marks an empty database as the demo's, and makes its administrator.
func (s *story) claimDatabase(ch *core.Change) error {
	if err := requireEmpty(ch.Tx); err != nil {
		return err
	}
	if err := identity.SaveOrganisation(ch.Tx, identity.Organisation{Name: organisationName, Demo: true}); err != nil {
		return err
	}
	admin := signIns[0]
	if err := identity.CreateUser(ch.Tx, &identity.User{Email: admin.email, Name: admin.name, Role: admin.role, CreatedAt: ch.Now}); err != nil {
		return err
	}
	return ch.Audit(audit.Event{Action: loadBegun, Target: organisationName, After: audit.Fields{"until": s.until, "admin": admin.email}})
}

// requireEmpty lets the account of --admin-token pass, since it is a setting and not data.
// Everything else in a database belongs to a person or a team.
func requireEmpty(tx db.Tx) error {
	if err := tx.Exec("LOCK TABLE users, teams IN SHARE MODE").Error; err != nil {
		return err
	}
	var used bool
	err := tx.Raw("SELECT EXISTS (SELECT FROM teams) OR EXISTS (SELECT FROM users WHERE email <> ?)", identity.OperatorEmail).Scan(&used).Error
	if err == nil && used {
		return fault.New(fault.Conflict, "This database holds real data, so the demo was not loaded. Start without --demo, or give it an empty --data folder or database.")
	}
	return err
}
