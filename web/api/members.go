package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Member is a person in a team.
type Member struct {
	Email string `json:"email"`
	Name  string `json:"name"`
	Role  string `json:"role"`
}

// Invitation is a link with which one person joins a team.
type Invitation struct {
	ID        string    `json:"id"`
	Email     string    `json:"email" doc:"Empty if the link is for whoever holds it."`
	Role      string    `json:"role"`
	URL       string    `json:"url,omitempty" doc:"Shown once."`
	ExpiresAt time.Time `json:"expires_at"`
}

func (a *API) mountMembers() {
	const tag = "Teams"
	route(a, op{"list-members", http.MethodGet, "/teams/{team}/members", 0, tag, "List a team's people"}, a.listMembers)
	route(a, op{"set-member", http.MethodPut, "/teams/{team}/members/{email}", 0, tag, "Add a person or change their role"}, a.setMember)
	action(a, op{"remove-member", http.MethodDelete, "/teams/{team}/members/{email}", 0, tag, "Take a person out of a team"}, a.removeMember)
	route(a, op{"create-invitation", http.MethodPost, "/teams/{team}/invitations", http.StatusCreated, tag, "Make an invitation link"}, a.createInvitation)
	route(a, op{"list-invitations", http.MethodGet, "/teams/{team}/invitations", 0, tag, "List open invitations"}, a.listInvitations)
	action(a, op{"withdraw-invitation", http.MethodDelete, "/teams/{team}/invitations/{id}", 0, tag, "Withdraw an invitation"}, a.withdrawInvitation)
}

func (a *API) listMembers(ctx context.Context, actor authz.Actor, in *teamList) (List[Member], error) {
	page, err := a.app.Teams.Members(ctx, actor, in.Team, in.page())
	return listOf(page, func(m query.Member) Member { return Member{Email: m.Email, Name: m.Name, Role: m.Role} }), err
}

type setMemberInput struct {
	TeamPath
	PersonPath
	Body struct {
		Role string `json:"role" doc:"owner, maintainer, member or a custom team role."`
	}
}

func (a *API) setMember(ctx context.Context, actor authz.Actor, in *setMemberInput) (Member, error) {
	user, err := a.app.Teams.SetMember(ctx, actor, in.Team, in.Email, in.Body.Role)
	return Member{Email: user.Email, Name: user.Name, Role: in.Body.Role}, err
}

type removeMemberInput struct {
	TeamPath
	PersonPath
}

func (a *API) removeMember(ctx context.Context, actor authz.Actor, in *removeMemberInput) error {
	return a.app.Teams.RemoveMember(ctx, actor, in.Team, in.Email)
}

type createInvitationInput struct {
	TeamPath
	Body struct {
		Role  string `json:"role" doc:"owner, maintainer, member or a custom team role."`
		Email string `json:"email,omitempty" doc:"If given, the link works for this person only."`
	}
}

func (a *API) createInvitation(ctx context.Context, actor authz.Actor, in *createInvitationInput) (Invitation, error) {
	link, token, err := a.app.Teams.Invite(ctx, actor, in.Team, in.Body.Email, in.Body.Role)
	invitation := invitationOf(link)
	invitation.URL = visitOf(ctx).baseURL + "/join/" + token
	return invitation, err
}

func (a *API) listInvitations(ctx context.Context, actor authz.Actor, in *teamList) (List[Invitation], error) {
	links, err := a.app.Teams.Invitations(ctx, actor, in.Team)
	if err != nil {
		return List[Invitation]{}, err
	}
	page, err := paging.Slice(in.page(), links)
	return listOf(page, invitationOf), err
}

func (a *API) withdrawInvitation(ctx context.Context, actor authz.Actor, in *teamItem) error {
	return a.app.Teams.WithdrawInvitation(ctx, actor, in.Team, in.number())
}

func invitationOf(link identity.Link) Invitation {
	return Invitation{ID: id(link.ID), Email: link.Email, Role: link.Role, ExpiresAt: link.ExpiresAt}
}
