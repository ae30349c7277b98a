package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/query"
)

// Team owns skills, agents and a budget.
type Team struct {
	Slug       string     `json:"slug"`
	Name       string     `json:"name"`
	CreatedAt  time.Time  `json:"created_at"`
	ArchivedAt *time.Time `json:"archived_at,omitempty"`
}

func (a *API) mountTeams() {
	const tag = "Teams"
	route(a, op{"create-team", http.MethodPost, "/teams", http.StatusCreated, tag, "Make a team"}, a.createTeam)
	route(a, op{"list-teams", http.MethodGet, "/teams", 0, tag, "List the teams that you may read"}, a.listTeams)
	route(a, op{"get-team", http.MethodGet, "/teams/{team}", 0, tag, "Read a team"}, a.getTeam)
}

type createTeamInput struct {
	Body struct {
		Slug string `json:"slug"`
		Name string `json:"name"`
	}
}

func (a *API) createTeam(ctx context.Context, actor authz.Actor, in *createTeamInput) (Team, error) {
	team, err := a.app.Teams.Create(ctx, actor, in.Body.Slug, in.Body.Name)
	return teamOf(team), err
}

func (a *API) listTeams(ctx context.Context, actor authz.Actor, in *Paged) (List[Team], error) {
	page, err := a.app.Teams.List(ctx, actor, authz.ReadTeam, in.page())
	return listOf(page, func(t query.Team) Team { return Team{t.Slug, t.Name, t.CreatedAt, t.ArchivedAt} }), err
}

func (a *API) getTeam(ctx context.Context, actor authz.Actor, in *TeamPath) (Team, error) {
	team, err := a.app.Teams.Get(ctx, actor, in.Team)
	return teamOf(team), err
}

func teamOf(t identity.Team) Team { return Team{t.Slug, t.Name, t.CreatedAt, t.ArchivedAt} }

// teamList is the input of a list that belongs to a team.
type teamList struct {
	TeamPath
	Paged
}

// teamItem is the input that names one thing of a team's.
type teamItem struct {
	TeamPath
	IDPath
}
