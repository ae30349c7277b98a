package importing

import (
	"context"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

const readEvery = time.Hour

// Reread is the job that reads an MCP server on the schedule.
type Reread struct {
	ImportID int64 `json:"import_id"`
}

// Kind implements queue.Job.
func (Reread) Kind() string { return "reread_import" }

// Slow implements queue.SlowJob.
func (Reread) Slow() {}

// QueueDue queues a reading of each watched server that is due. One that has given no skill is only a preview, and is left alone.
func (s *Service) QueueDue(ctx context.Context) error {
	return s.QuietChange(ctx, authz.System(), func(ch *core.Change) error {
		var due []int64
		err := ch.Raw(`
			UPDATE skill_imports i SET next_read_at = ? WHERE kind = 'mcp' AND watch AND next_read_at <= ?
				AND EXISTS (SELECT FROM skill_import_tools WHERE import_id = i.id AND skill_id IS NOT NULL)
				AND EXISTS (SELECT FROM teams WHERE id = i.team_id AND archived_at IS NULL)
			RETURNING id`, ch.Now.Add(readEvery), ch.Now).Scan(&due).Error
		for n := 0; err == nil && n < len(due); n++ {
			err = ch.Enqueue(Reread{ImportID: due[n]})
		}
		return err
	})
}

// ReadOnSchedule only offers and alerts, so it needs nobody's rights. A server that fails waits for its next turn.
func (s *Service) ReadOnSchedule(ctx context.Context, job Reread) error {
	tx := s.DB.Read(ctx)
	var i Import
	if err := tx.Limit(1).Find(&i, job.ImportID).Error; err != nil || i.ID == 0 {
		return err
	}
	team, err := identity.TeamByID(tx, i.TeamID)
	if err == nil {
		_, err = s.reread(ctx, authz.System(), team, i)
	}
	_, err = reasonOf(err)
	return err
}

// ReadAgain reads an import's MCP server now.
func (s *Service) ReadAgain(ctx context.Context, actor authz.Actor, slug string, id int64) (Detail, error) {
	team, i, err := s.find(ctx, actor, slug, id)
	if err == nil {
		err = i.needServer()
	}
	if err == nil {
		i, err = s.reread(ctx, actor, team, i)
	}
	if err != nil {
		return Detail{}, err
	}
	return s.detail(ctx, i)
}

// reread keeps why it failed, and then leaves the tools as they were: a server that is down has lost none.
func (s *Service) reread(ctx context.Context, actor authz.Actor, team identity.Team, i Import) (Import, error) {
	fresh, failure := s.refresh(ctx, actor, team, i.Origin)
	if fault.Is(failure, fault.InvalidRequest) {
		if err := s.DB.Read(ctx).Model(&Import{ID: i.ID}).Update("read_error", fault.From(failure).Message).Error; err != nil {
			return i, err
		}
	}
	return fresh, failure
}

func (i *Import) needServer() error {
	if i.Kind != MCP {
		return fault.New(fault.Conflict, "Only an MCP server is read again. To bring %s up to date, import its new document.", i.Title)
	}
	return nil
}

// SetWatch starts or stops the reading of a server on the schedule.
func (s *Service) SetWatch(ctx context.Context, actor authz.Actor, slug string, id int64, watch bool) (Detail, error) {
	_, i, err := s.find(ctx, actor, slug, id)
	if err == nil {
		err = i.needServer()
	}
	if err == nil {
		err = s.change(ctx, actor, &i, func(ch *core.Change) error {
			i.Watch = watch
			if err := ch.Select("watch").Updates(&i).Error; err != nil {
				return err
			}
			return ch.Audit(i.event("import.watch", audit.Fields{"watch": watch}))
		})
	}
	if err != nil {
		return Detail{}, err
	}
	return s.detail(ctx, i)
}
