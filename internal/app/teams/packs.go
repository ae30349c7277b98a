package teams

import (
	"context"
	"reflect"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/toolset"
)

// PackChanges is what a pack should become. A nil field stays as it is.
type PackChanges struct {
	Name, Description *string
	Skills            *[]string
}

// Packs lists a team's packs by name.
func (s *Service) Packs(ctx context.Context, actor authz.Actor, slug string, page paging.Request) (paging.Page[query.Pack], error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return paging.Page[query.Pack]{}, err
	}
	return query.Packs(s.DB.Read(ctx), team.ID, page)
}

// Pack returns one of a team's packs.
func (s *Service) Pack(ctx context.Context, actor authz.Actor, slug string, id int64) (query.Pack, error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return query.Pack{}, err
	}
	return query.PackByID(s.DB.Read(ctx), team.ID, id)
}

// CreatePack makes a pack of skills that the team owns or subscribes to.
func (s *Service) CreatePack(ctx context.Context, actor authz.Actor, slug string, content PackChanges) (pack query.Pack, err error) {
	err = s.changeToolsets(ctx, actor, slug, func(ch *core.Change, teamID int64) error {
		pack.Pack = toolset.Pack{TeamID: teamID, CreatedAt: ch.Now}
		if err := savePack(ch, &pack, content); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "pack.create", TeamID: teamID, Target: pack.Name, After: packFields(pack)})
	})
	return pack, err
}

// ChangePack changes a pack, and so what its agents may call from their next request on.
func (s *Service) ChangePack(ctx context.Context, actor authz.Actor, slug string, id int64, changes PackChanges) (pack query.Pack, err error) {
	err = s.changeToolsets(ctx, actor, slug, func(ch *core.Change, teamID int64) error {
		if pack, err = query.PackByID(ch.Tx, teamID, id); err != nil {
			return err
		}
		before := packFields(pack)
		if err := savePack(ch, &pack, changes); err != nil || reflect.DeepEqual(before, packFields(pack)) {
			return err
		}
		return ch.Audit(audit.Event{Action: "pack.change", TeamID: teamID, Target: pack.Name, Before: before, After: packFields(pack)})
	})
	return pack, err
}

// DeletePack takes a pack from its agents, which keep only what else they were given.
func (s *Service) DeletePack(ctx context.Context, actor authz.Actor, slug string, id int64) error {
	return s.changeToolsets(ctx, actor, slug, func(ch *core.Change, teamID int64) error {
		pack, err := query.PackByID(ch.Tx, teamID, id)
		if err != nil {
			return err
		}
		if err := toolset.DeletePack(ch.Tx, id); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "pack.delete", TeamID: teamID, Target: pack.Name, Before: packFields(pack)})
	})
}

func (s *Service) changeToolsets(ctx context.Context, actor authz.Actor, slug string, change func(ch *core.Change, teamID int64) error) error {
	team, err := s.TeamFor(ctx, actor, authz.ManageAgents, slug)
	if err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		if err := toolset.Lock(ch.Tx, team.ID); err != nil {
			return err
		}
		return change(ch, team.ID)
	})
}

func savePack(ch *core.Change, pack *query.Pack, changes PackChanges) error {
	choices, err := choicesOf(ch.Tx, pack.TeamID)
	if err != nil {
		return err
	}
	skills, err := skillKind.pick(changes.Skills, pack.Skills, choices.Skills)
	if err != nil {
		return err
	}
	assign(&pack.Name, changes.Name)
	assign(&pack.Description, changes.Description)
	if err := toolset.SavePack(ch.Tx, &pack.Pack, idsOf(skills)); err != nil {
		return err
	}
	*pack, err = query.PackByID(ch.Tx, pack.TeamID, pack.ID)
	return err
}

func packFields(p query.Pack) audit.Fields {
	return audit.Fields{"id": p.ID, "name": p.Name, "description": p.Description, "skills": query.Names(p.Skills), "agents": query.Names(p.Agents)}
}
