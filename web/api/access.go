package api

import (
	"context"
	"net/http"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
)

// Access is who sees a skill, and whether its team approves each subscriber.
type Access struct {
	Visibility         catalog.Visibility `json:"visibility" enum:"all,teams,own"`
	Teams              []string           `json:"teams" doc:"The slugs of the listed teams."`
	ApproveSubscribers bool               `json:"approve_subscribers"`
}

func (a *API) mountAccess() {
	const tag, path = "Subscriptions", "/skills/{name}/access"
	route(a, op{"get-access", http.MethodGet, path, 0, tag, "Read who sees a skill"}, a.getAccess)
	route(a, op{"set-access", http.MethodPatch, path, 0, tag, "Change who sees a skill, or ask to approve its subscribers"}, a.setAccess)
}

func (a *API) getAccess(ctx context.Context, actor authz.Actor, in *SkillPath) (Access, error) {
	access, err := a.app.Marketplace.Access(ctx, actor, in.Name)
	return Access(access), err
}

type setAccessInput struct {
	SkillPath
	Body struct {
		Visibility         catalog.Visibility `json:"visibility,omitempty" enum:"all,teams,own"`
		Teams              []string           `json:"teams,omitempty" maxItems:"1000" doc:"With the visibility teams: the slugs of those that see it."`
		ApproveSubscribers *bool              `json:"approve_subscribers,omitempty"`
		Confirm            bool               `json:"confirm,omitempty" doc:"Needed if the change stops a subscriber's calls. Without it, CONFLICT names them."`
	}
}

func (a *API) setAccess(ctx context.Context, actor authz.Actor, in *setAccessInput) (Access, error) {
	access, err := a.app.Marketplace.SetAccess(ctx, actor, in.Name, marketplace.AccessChange(in.Body))
	return Access(access), err
}
