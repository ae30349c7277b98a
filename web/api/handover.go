package api

import (
	"context"
	"net/http"

	"skillyard/internal/authz"
)

// Ownership says whose a skill is.
type Ownership struct {
	Team      string `json:"team"`
	Owner     string `json:"owner"`
	OfferedTo string `json:"offered_to,omitempty" doc:"The team that may accept it."`
}

func (a *API) mountHandover() {
	const tag, path = "Publishing", "/skills/{name}/handover"
	route(a, op{"hand-over", http.MethodPost, path, 0, tag, "Give a skill to another person or team, or offer it"}, a.handOver)
	route(a, op{"accept-handover", http.MethodPost, path + "/accept", 0, tag, "Accept a skill that was offered to your team"}, a.acceptHandOver)
	action(a, op{"close-handover", http.MethodDelete, path, 0, tag, "Withdraw or decline an offer"}, a.closeHandOver)
}

type handOverInput struct {
	SkillPath
	Body struct {
		Team  string `json:"team,omitempty" doc:"The present one unless given."`
		Owner string `json:"owner,omitempty" doc:"The address of one of that team's people. You, unless given."`
	}
}

func (a *API) handOver(ctx context.Context, actor authz.Actor, in *handOverInput) (Ownership, error) {
	if _, err := a.app.Publishing.HandOver(ctx, actor, in.Name, in.Body.Team, in.Body.Owner); err != nil {
		return Ownership{}, err
	}
	return a.ownership(ctx, actor, in.Name)
}

func (a *API) acceptHandOver(ctx context.Context, actor authz.Actor, in *SkillPath) (Ownership, error) {
	if _, err := a.app.Publishing.AcceptHandOver(ctx, actor, in.Name); err != nil {
		return Ownership{}, err
	}
	return a.ownership(ctx, actor, in.Name)
}

func (a *API) closeHandOver(ctx context.Context, actor authz.Actor, in *SkillPath) error {
	return a.app.Publishing.CloseOffer(ctx, actor, in.Name)
}

func (a *API) ownership(ctx context.Context, actor authz.Actor, name string) (Ownership, error) {
	skill, err := a.app.Marketplace.Skill(ctx, actor, name, "")
	return Ownership{Team: skill.Team.Slug, Owner: skill.OwnerEmail, OfferedTo: skill.OfferedTo.Slug}, err
}
