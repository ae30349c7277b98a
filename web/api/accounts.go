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

// SignIn is a browser in which a person is signed in.
type SignIn struct {
	ID         string     `json:"id"`
	Browser    string     `json:"browser"`
	Address    string     `json:"address" doc:"The network address that it began from."`
	CreatedAt  time.Time  `json:"created_at"`
	LastSeenAt *time.Time `json:"last_seen_at"`
}

// Profile is a person and what depends on them.
type Profile struct {
	Person
	Teams       []Seat   `json:"teams" nullable:"false"`
	OnlyOwnerOf []string `json:"only_owner_of" nullable:"false" doc:"The teams that would need a successor."`
	Skills      []string `json:"skills" nullable:"false" doc:"The skills that a deactivation would flag."`
}

// FlaggedSkill is a skill that deactivated people left behind. Handing it over clears the flag.
type FlaggedSkill struct {
	Skill     string    `json:"skill"`
	Team      string    `json:"team"`
	LeftBy    string    `json:"left_by"`
	FlaggedAt time.Time `json:"flagged_at"`
}

type personList struct {
	PersonPath
	Paged
}

type personItem struct {
	PersonPath
	IDPath
}

type deactivateInput struct {
	PersonPath
	Body *struct {
		Successor string `json:"successor,omitempty" doc:"The address of who becomes an owner of the teams that would have none."`
	}
}

func (a *API) mountAccounts() {
	const tag = "People"
	route(a, op{"get-user", http.MethodGet, "/users/{email}", 0, tag, "Read a person and what depends on them"}, a.getUser)
	route(a, op{"deactivate-user", http.MethodPost, "/users/{email}/deactivate", 0, tag, "End a person's access and flag their skills"}, a.deactivateUser)
	route(a, op{"reactivate-user", http.MethodPost, "/users/{email}/reactivate", 0, tag, "Give a person their access back"}, a.reactivateUser)
	route(a, op{"list-flagged-skills", http.MethodGet, "/flagged-skills", 0, tag, "List the skills that need a new owner"}, a.listFlaggedSkills)
	route(a, op{"list-sign-ins", http.MethodGet, "/users/{email}/sign-ins", 0, tag, "List where a person is signed in"}, a.listSignIns)
	action(a, op{"end-sign-in", http.MethodDelete, "/users/{email}/sign-ins/{id}", 0, tag, "Sign a person out of one browser"},
		func(ctx context.Context, actor authz.Actor, in *personItem) error {
			return a.app.Accounts.EndSession(ctx, actor, in.Email, in.number())
		})
	action(a, op{"end-sign-ins", http.MethodDelete, "/users/{email}/sign-ins", 0, tag, "Sign a person out everywhere"},
		func(ctx context.Context, actor authz.Actor, in *PersonPath) error {
			return a.app.Accounts.EndSessions(ctx, actor, in.Email)
		})
	a.mountKeys()
	a.mountArchive()
	a.mountPeopleImports()
}

func (a *API) getUser(ctx context.Context, actor authz.Actor, in *PersonPath) (Profile, error) {
	p, err := a.app.Accounts.Profile(ctx, actor, in.Email)
	return Profile{
		Person:      Person{Email: p.Email, Name: p.Name, Role: p.Role, DeactivatedAt: p.DeactivatedAt},
		Teams:       each(p.Seats, func(s query.HeldSeat) Seat { return Seat{Team: s.Slug, Role: s.Role} }),
		OnlyOwnerOf: each(p.OwnedAlone(), func(s query.HeldSeat) string { return s.Slug }),
		Skills:      each(p.Skills, func(s query.HeldSkill) string { return s.Name }),
	}, err
}

func (a *API) deactivateUser(ctx context.Context, actor authz.Actor, in *deactivateInput) (Person, error) {
	successor := ""
	if in.Body != nil {
		successor = in.Body.Successor
	}
	user, err := a.app.Accounts.Deactivate(ctx, actor, in.Email, successor)
	return personOf(user), err
}

func (a *API) reactivateUser(ctx context.Context, actor authz.Actor, in *PersonPath) (Person, error) {
	user, err := a.app.Accounts.Reactivate(ctx, actor, in.Email)
	return personOf(user), err
}

func personOf(u identity.User) Person {
	return Person{Email: u.Email, Name: u.Name, Role: u.Role, DeactivatedAt: u.DeactivatedAt}
}

func (a *API) listFlaggedSkills(ctx context.Context, actor authz.Actor, in *Paged) (List[FlaggedSkill], error) {
	page, err := a.app.Accounts.FlaggedSkills(ctx, actor, in.page())
	return listOf(page, func(s query.FlaggedSkill) FlaggedSkill { return FlaggedSkill{s.Name, s.Team, s.LeftBy, s.FlaggedAt} }), err
}

func (a *API) listSignIns(ctx context.Context, actor authz.Actor, in *personList) (List[SignIn], error) {
	sessions, err := a.app.Accounts.Sessions(ctx, actor, in.Email)
	if err != nil {
		return List[SignIn]{}, err
	}
	page, err := paging.Slice(in.page(), sessions)
	return listOf(page, func(c identity.Credential) SignIn {
		return SignIn{id(c.ID), c.Browser, c.Address, c.CreatedAt, c.LastUsedAt}
	}), err
}
