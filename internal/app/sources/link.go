package sources

import (
	"context"
	"fmt"
	"strconv"

	"gorm.io/gorm"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
)

const maxPerTeam = 20

// Link adds a source. Its first sync follows within a second or so.
func (s *Service) Link(ctx context.Context, actor authz.Actor, slug string, kind Kind, settings Settings) (Source, error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageSources, slug)
	if err != nil {
		return Source{}, err
	}
	source := Source{TeamID: team.ID, Kind: kind, Asked: 1, Team: team.Slug}
	if err := s.configure(ctx, actor, &source, settings); err != nil {
		return Source{}, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := ch.Lock(fmt.Sprint("sources of ", team.ID)); err != nil {
			return err
		}
		if err := identity.NeedOpen(ch.Tx, team.ID); err != nil {
			return err
		}
		var linked int64
		if err := ch.Model(&Source{}).Where("team_id = ?", team.ID).Count(&linked).Error; err != nil {
			return err
		}
		if linked >= maxPerTeam {
			return fault.New(fault.Conflict, "A team may link up to %d sources. Unlink one first.", maxPerTeam)
		}
		source.CreatedAt, source.NextSyncAt = ch.Now, ch.Now
		if err := ch.Create(&source).Error; db.IsDuplicate(err) {
			return alreadyLinked(source)
		} else if err != nil {
			return err
		}
		return ch.Audit(source.event("source.link", audit.Fields{"kind": kind, "promote": settings.Promote}))
	})
	return source, err
}

// mayPublish refuses someone whose rights could not carry a source.
func (s *Service) mayPublish(actor authz.Actor, teamID int64) error {
	if actor.UserID == 0 {
		return fault.New(fault.Forbidden, "A source publishes with a person's rights. Use a person's token.")
	}
	return s.Authorize(actor, authz.Publish, authz.Team(teamID))
}

// publisher is the source's person, with the rights that they hold now.
func (s *Service) publisher(tx db.Tx, source Source) (authz.Actor, error) {
	user, err := identity.UserByID(tx, source.UserID)
	if err != nil {
		return authz.Actor{}, err
	}
	actor, err := core.PersonActor(tx, user)
	if err == nil && s.mayPublish(actor, source.TeamID) != nil {
		err = fault.New(fault.Forbidden, "It publishes as %s, who may no longer publish for this team. Whoever presses Sync now takes it over.", user.Name)
	}
	return actor, err
}

func named(tx db.Tx, results string) *gorm.DB {
	return tx.Table("skill_sources").Select(`id, team_id, kind, address, settings, user_id, asked, answered, next_sync_at, synced_at,
		revision, last_commit, failure, failed, created_at, ` + results + ` AS results,
		(SELECT slug FROM teams WHERE teams.id = skill_sources.team_id) AS team, (SELECT name FROM users WHERE users.id = skill_sources.user_id) AS person`)
}

// Get reads one of a team's sources, with its results.
func (s *Service) Get(ctx context.Context, actor authz.Actor, slug string, id int64) (source Source, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageSources, slug)
	if err != nil {
		return source, err
	}
	err = named(s.DB.Read(ctx), "results").Take(&source, "id = ? AND team_id = ?", id, team.ID).Error
	return source, db.OrNotFound(err, "That source does not exist.")
}

// List pages through a team's sources, newest first and without their results.
func (s *Service) List(ctx context.Context, actor authz.Actor, slug string, request paging.Request) (paging.Page[Source], error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageSources, slug)
	if err != nil {
		return paging.Page[Source]{}, err
	}
	return s.list(ctx, team.ID, request)
}

// ListAll is List for every team.
func (s *Service) ListAll(ctx context.Context, actor authz.Actor, request paging.Request) (paging.Page[Source], error) {
	if err := s.Authorize(actor, authz.ManageSources, authz.Org()); err != nil {
		return paging.Page[Source]{}, err
	}
	return s.list(ctx, 0, request)
}

func (s *Service) list(ctx context.Context, teamID int64, request paging.Request) (paging.Page[Source], error) {
	below, err := request.Number()
	if err != nil {
		return paging.Page[Source]{}, err
	}
	var sources []Source
	err = named(s.DB.Read(ctx), "NULL::json").Order("id DESC").Limit(request.Size()+1).
		Find(&sources, "(team_id = ? OR ?) AND (id < ? OR ?)", teamID, teamID == 0, below, below == 0).Error
	return paging.Cut(request, sources, func(s Source) string { return strconv.FormatInt(s.ID, 10) }), err
}

// SyncNow has every skill checked again. The actor takes over a source whose person may no longer publish.
func (s *Service) SyncNow(ctx context.Context, actor authz.Actor, slug string, id int64) (Source, error) {
	source, err := s.Get(ctx, actor, slug, id)
	if err != nil {
		return source, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := identity.NeedOpen(ch.Tx, source.TeamID); err != nil {
			return err
		}
		changes, after := map[string]any{"asked": gorm.Expr("asked + 1")}, audit.Fields{}
		if _, err := s.publisher(ch.Tx, source); fault.Is(err, fault.Forbidden) {
			if err := s.mayPublish(actor, source.TeamID); err != nil {
				return err
			}
			changes["user_id"], after["taken_over"] = actor.UserID, true
		} else if err != nil {
			return err
		}
		if err := ch.Model(&Source{ID: id}).Updates(changes).Error; err != nil {
			return err
		}
		return ch.Audit(source.event("source.sync", after))
	})
	if err != nil {
		return source, err
	}
	return s.Get(ctx, actor, slug, id)
}

// Unlink stops reading a source. Its skills stay.
func (s *Service) Unlink(ctx context.Context, actor authz.Actor, slug string, id int64) error {
	source, err := s.Get(ctx, actor, slug, id)
	if err != nil {
		return err
	}
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := ch.Delete(&Source{ID: id}).Error; err != nil {
			return err
		}
		return ch.Audit(source.event("source.unlink", nil))
	})
}
