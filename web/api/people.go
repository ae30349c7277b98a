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

// Person is an account.
type Person struct {
	Email       string `json:"email"`
	Name        string `json:"name"`
	Role        string `json:"role" doc:"The organisation role, or empty."`
	PasswordURL string `json:"password_url,omitempty" doc:"A one-time link at which the person chooses a password. Shown once."`

	DeactivatedAt *time.Time `json:"deactivated_at,omitempty"`
}

// Token is a person's API token.
type Token struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Token      string     `json:"token,omitempty" doc:"Shown once."`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  *time.Time `json:"expires_at"`
	LastUsedAt *time.Time `json:"last_used_at" doc:"Exact to a minute."`
}

// Me is whoever holds the token or key.
type Me struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email,omitempty"`
	Role  string `json:"role"`
	Teams []Seat `json:"teams" nullable:"false"`
}

// Seat is a role in a team.
type Seat struct {
	Team string `json:"team"`
	Role string `json:"role"`
}

// PasswordLink is a one-time link at which a person chooses a password.
type PasswordLink struct {
	URL string `json:"url"`
}

// PersonPath is the {email} of a path.
type PersonPath struct {
	Email string `path:"email"`
}

func (a *API) mountPeople() {
	const tag = "People"
	route(a, op{"get-me", http.MethodGet, "/me", 0, tag, "Say who holds this token or key"}, getMe)
	route(a, op{"create-user", http.MethodPost, "/users", http.StatusCreated, tag, "Make a person"}, a.createUser)
	route(a, op{"list-users", http.MethodGet, "/users", 0, tag, "List people"}, a.listUsers)
	route(a, op{"set-user-role", http.MethodPut, "/users/{email}/role", 0, tag, "Give or take an organisation role"}, a.setUserRole)
	route(a, op{"create-password-link", http.MethodPost, "/users/{email}/password-links", http.StatusCreated, tag, "Make a link to choose a password"}, a.createPasswordLink)
	route(a, op{"create-token", http.MethodPost, "/users/{email}/tokens", http.StatusCreated, tag, "Make a token"}, a.createToken)
	route(a, op{"list-tokens", http.MethodGet, "/users/{email}/tokens", 0, tag, "List a person's tokens"}, a.listTokens)
	action(a, op{"revoke-token", http.MethodDelete, "/users/{email}/tokens/{id}", 0, tag, "Revoke a token"}, a.revokeToken)

}

func getMe(_ context.Context, actor authz.Actor, _ *struct{}) (Me, error) {
	seats := each(actor.Teams, func(s authz.Seat) Seat { return Seat{Team: s.Slug, Role: s.Role} })
	return Me{ID: actor.ID(), Name: actor.Name, Email: actor.Email, Role: actor.Role, Teams: seats}, nil
}

type createUserInput struct {
	Body struct {
		Email string `json:"email"`
		Name  string `json:"name"`
		Role  string `json:"role,omitempty" doc:"admin, finance, auditor, curator or a custom organisation role."`
	}
}

func (a *API) createUser(ctx context.Context, actor authz.Actor, in *createUserInput) (Person, error) {
	user, link, err := a.app.Accounts.CreatePerson(ctx, actor, in.Body.Email, in.Body.Name, in.Body.Role)
	return Person{Email: user.Email, Name: user.Name, Role: user.Role, PasswordURL: passwordURL(ctx, link)}, err
}

type listUsersInput struct {
	Paged
	Q string `query:"q" doc:"Part of a name or address."`
}

func (a *API) listUsers(ctx context.Context, actor authz.Actor, in *listUsersInput) (List[Person], error) {
	page, err := a.app.Accounts.People(ctx, actor, in.Q, in.page())
	return listOf(page, func(p query.Person) Person {
		return Person{Email: p.Email, Name: p.Name, Role: p.Role, DeactivatedAt: p.DeactivatedAt}
	}), err
}

type setUserRoleInput struct {
	PersonPath
	Body struct {
		Role string `json:"role" doc:"admin, finance, auditor, curator, a custom organisation role, or empty for none."`
	}
}

func (a *API) setUserRole(ctx context.Context, actor authz.Actor, in *setUserRoleInput) (Person, error) {
	user, err := a.app.Accounts.SetRole(ctx, actor, in.Email, in.Body.Role)
	return Person{Email: user.Email, Name: user.Name, Role: user.Role}, err
}

func (a *API) createPasswordLink(ctx context.Context, actor authz.Actor, in *PersonPath) (PasswordLink, error) {
	token, err := a.app.Accounts.NewPasswordLink(ctx, actor, in.Email)
	return PasswordLink{URL: passwordURL(ctx, token)}, err
}

func passwordURL(ctx context.Context, token string) string {
	if token == "" {
		return ""
	}
	return visitOf(ctx).baseURL + "/password/" + token
}

type createTokenInput struct {
	PersonPath
	Body struct {
		Name          string `json:"name"`
		ExpiresInDays int    `json:"expires_in_days,omitempty" doc:"Up to 3650. Without it, the token never expires."`
	}
}

func (a *API) createToken(ctx context.Context, actor authz.Actor, in *createTokenInput) (Token, error) {
	record, secret, err := a.app.Accounts.CreateToken(ctx, actor, in.Email, in.Body.Name, in.Body.ExpiresInDays)
	token := tokenOf(record)
	token.Token = secret
	return token, err
}

func (a *API) listTokens(ctx context.Context, actor authz.Actor, in *personList) (List[Token], error) {
	tokens, err := a.app.Accounts.Tokens(ctx, actor, in.Email)
	if err != nil {
		return List[Token]{}, err
	}
	page, err := paging.Slice(in.page(), tokens)
	return listOf(page, tokenOf), err
}

func (a *API) revokeToken(ctx context.Context, actor authz.Actor, in *personItem) error {
	return a.app.Accounts.RevokeToken(ctx, actor, in.Email, in.number())
}

func tokenOf(c identity.Credential) Token {
	return Token{ID: id(c.ID), Name: c.Name, CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt, LastUsedAt: c.LastUsedAt}
}
