// Package importing is the use cases that make skills of an MCP server's tools or an OpenAPI document's
// operations, and keep them in step with it.
package importing

import (
	"context"
	"errors"
	"strings"
	"sync"

	"skillyard/internal/app/core"
	"skillyard/internal/app/environment"
	"skillyard/internal/app/publishing"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/gate"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

const (
	maxReason = 600
	// checkedAtOnce shortens a large import, and leaves the other cores to calls.
	checkedAtOnce = 2
)

// Config is what importing needs from the rest of the server.
type Config struct {
	Publishing  *publishing.Service
	Environment *environment.Service
	Gate        *gate.Gate
	Guard       *egress.Guard
}

// Service holds the use cases.
type Service struct {
	*core.Core
	config Config
	// turns has a *semaphore.Weighted for each team id, so that a request and a job do not check the same batch.
	turns sync.Map
}

// New returns the use cases.
func New(c *core.Core, config Config) *Service { return &Service{Core: c, config: config} }

// find reads one of a team's imports, for someone who may publish for the team.
func (s *Service) find(ctx context.Context, actor authz.Actor, slug string, id int64) (team identity.Team, i Import, err error) {
	if team, err = s.TeamFor(ctx, actor, authz.Publish, slug); err != nil {
		return team, i, err
	}
	err = s.DB.Read(ctx).Omit("document").Take(&i, "id = ? AND team_id = ?", id, team.ID).Error
	return team, i, db.OrNotFound(err, "That import does not exist.")
}

// change runs fn on an import as it is under its lock. No cache depends on an import.
func (s *Service) change(ctx context.Context, actor authz.Actor, i *Import, fn func(*core.Change) error) error {
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := i.lock(ch.Tx); err != nil {
			return err
		}
		if err := ch.Omit("document").Take(i, i.ID).Error; err != nil {
			return db.OrNotFound(err, "That import does not exist.")
		}
		return fn(ch)
	})
}

func (i *Import) event(action string, after audit.Fields) audit.Event {
	return audit.Event{Action: action, TeamID: i.TeamID, Target: i.Title, After: after}
}

// reasonOf returns why a skill was refused, or the error itself if it is the server's own.
func reasonOf(err error) (string, error) {
	if findings, ok := errors.AsType[manifest.Findings](err); ok && len(findings.Errors()) > 0 {
		first := findings.Errors()[0]
		if first.Rule == gate.RuleCredential {
			return text.Clip(strings.Replace(first.Reason, "This line", "Its definition", 1), maxReason), nil
		}
		return text.Clip(first.Reason, maxReason), nil
	}
	if err == nil || fault.From(err).Code == fault.Internal {
		return "", err
	}
	return text.Clip(fault.From(err).Message, maxReason), nil
}
