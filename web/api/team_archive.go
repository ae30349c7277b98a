package api

import (
	"context"
	"net/http"

	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// ArchiveImpact is who and what an archive of a team affects.
type ArchiveImpact struct {
	Members       int             `json:"members"`
	Agents        int             `json:"agents"`
	Subscriptions int             `json:"subscriptions"`
	Skills        []AffectedSkill `json:"skills" nullable:"false"`
	Allowance     string          `json:"allowance"`
	Balance       string          `json:"balance" doc:"Below zero for a team that owes."`
}

// AffectedSkill is one of a team's skills.
type AffectedSkill struct {
	Name        string   `json:"name"`
	Subscribers []string `json:"subscribers" nullable:"false" doc:"The names of the teams that would lose it."`
}

func (a *API) mountArchive() {
	const tag = "Teams"
	route(a, op{"get-archive-impact", http.MethodGet, "/teams/{team}/archive", 0, tag, "Say who an archive would affect"},
		func(ctx context.Context, actor authz.Actor, in *TeamPath) (ArchiveImpact, error) {
			i, err := a.app.Teams.ArchiveImpact(ctx, actor, in.Team)
			skills := each(i.Skills, func(s query.TiedSkill) AffectedSkill { return AffectedSkill{s.Name, s.Subscribers} })
			return ArchiveImpact{i.Members, i.Agents, i.Subscriptions, skills, i.Allowance.String(), i.Balance.String()}, err
		})
	route(a, op{"archive-team", http.MethodPost, "/teams/{team}/archive", 0, tag, "Archive a team, and keep its ledger"},
		func(ctx context.Context, actor authz.Actor, in *TeamPath) (Team, error) {
			team, err := a.app.Teams.Archive(ctx, actor, in.Team)
			return teamOf(team), err
		})
	route(a, op{"restore-team", http.MethodPost, "/teams/{team}/restore", 0, tag, "Restore an archived team"},
		func(ctx context.Context, actor authz.Actor, in *TeamPath) (Team, error) {
			team, err := a.app.Teams.Restore(ctx, actor, in.Team)
			return teamOf(team), err
		})
}
