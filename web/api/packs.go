package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/teams"
	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// Pack is a team's named set of skills.
type Pack struct {
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Skills      []string  `json:"skills" nullable:"false"`
	AgentIDs    []string  `json:"agent_ids" nullable:"false" doc:"The agents that have it."`
	CreatedAt   time.Time `json:"created_at"`
}

func packOf(p query.Pack) Pack {
	return Pack{id(p.ID), p.Name, p.Description, query.Names(p.Skills), each(p.Agents, func(a query.Named) string { return id(a.ID) }), p.CreatedAt}
}

func (a *API) mountPacks() {
	const tag = "Packs"
	route(a, op{"create-pack", http.MethodPost, "/teams/{team}/packs", http.StatusCreated, tag, "Make a pack of skills"}, a.createPack)
	route(a, op{"list-packs", http.MethodGet, "/teams/{team}/packs", 0, tag, "List a team's packs"}, a.listPacks)
	route(a, op{"get-pack", http.MethodGet, "/teams/{team}/packs/{id}", 0, tag, "Read a pack"}, a.getPack)
	route(a, op{"change-pack", http.MethodPatch, "/teams/{team}/packs/{id}", 0, tag, "Change a pack"}, a.changePack)
	action(a, op{"delete-pack", http.MethodDelete, "/teams/{team}/packs/{id}", 0, tag, "Delete a pack"}, a.deletePack)
}

type createPackInput struct {
	TeamPath
	Body struct {
		Name        string   `json:"name"`
		Description string   `json:"description,omitempty"`
		Skills      []string `json:"skills,omitempty" doc:"Names of skills that the team owns or subscribes to."`
	}
}

func (a *API) createPack(ctx context.Context, actor authz.Actor, in *createPackInput) (Pack, error) {
	pack, err := a.app.Teams.CreatePack(ctx, actor, in.Team, teams.PackChanges{Name: &in.Body.Name, Description: &in.Body.Description, Skills: &in.Body.Skills})
	return packOf(pack), err
}

func (a *API) listPacks(ctx context.Context, actor authz.Actor, in *teamList) (List[Pack], error) {
	page, err := a.app.Teams.Packs(ctx, actor, in.Team, in.page())
	return listOf(page, packOf), err
}

func (a *API) getPack(ctx context.Context, actor authz.Actor, in *teamItem) (Pack, error) {
	pack, err := a.app.Teams.Pack(ctx, actor, in.Team, in.number())
	return packOf(pack), err
}

type changePackInput struct {
	TeamPath
	IDPath
	Body struct {
		Name        *string   `json:"name,omitempty"`
		Description *string   `json:"description,omitempty"`
		Skills      *[]string `json:"skills,omitempty" doc:"Replaces the pack's skills."`
	}
}

func (a *API) changePack(ctx context.Context, actor authz.Actor, in *changePackInput) (Pack, error) {
	pack, err := a.app.Teams.ChangePack(ctx, actor, in.Team, in.number(), teams.PackChanges(in.Body))
	return packOf(pack), err
}

func (a *API) deletePack(ctx context.Context, actor authz.Actor, in *teamItem) error {
	return a.app.Teams.DeletePack(ctx, actor, in.Team, in.number())
}
