package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/environment"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/secrets"
)

// Variable is one of a team's settings or secrets.
type Variable struct {
	Name       string    `json:"name"`
	Secret     bool      `json:"secret"`
	Value      string    `json:"value,omitempty" doc:"Never given for a secret."`
	Unreadable bool      `json:"unreadable,omitempty" doc:"This server cannot open the secret."`
	UsedBy     []string  `json:"used_by" nullable:"false" doc:"The team's skills that declare it."`
	UpdatedBy  string    `json:"updated_by"`
	UpdatedAt  time.Time `json:"updated_at"`
}

// MissingVariable is one that skills declare and their team has not set.
type MissingVariable struct {
	Name   string   `json:"name"`
	UsedBy []string `json:"used_by" nullable:"false"`
}

// Variables is a page of what a team has set, and all that it has yet to.
type Variables struct {
	List[Variable]
	Missing []MissingVariable `json:"missing" nullable:"false"`
}

// VariablePath is one of a team's variables.
type VariablePath struct {
	TeamPath
	Name string `path:"name" doc:"The name that skills declare, such as API_KEY."`
}

func (a *API) mountSecrets() {
	const tag = "Secrets"
	route(a, op{"list-secrets", http.MethodGet, "/teams/{team}/secrets", 0, tag, "List a team's settings and secrets"}, a.listSecrets)
	route(a, op{"set-secret", http.MethodPut, "/teams/{team}/secrets/{name}", 0, tag, "Set a setting or secret"}, a.setSecret)
	action(a, op{"delete-secret", http.MethodDelete, "/teams/{team}/secrets/{name}", 0, tag, "Delete a setting or secret"}, a.deleteSecret)
	route(a, op{"list-secret-keys", http.MethodGet, "/secrets/keys", 0, tag, "Count the secrets under each key"}, a.listSecretKeys)
	route(a, op{"rotate-secrets", http.MethodPost, "/secrets/rotate", 0, tag, "Seal every secret under the first key"}, a.rotateSecrets)
	a.mountFolders(tag)
}

func variableOf(v environment.Variable) Variable {
	v.UsedBy = append([]string{}, v.UsedBy...)
	return Variable(v)
}

func (a *API) listSecrets(ctx context.Context, actor authz.Actor, in *teamList) (Variables, error) {
	set, missing, err := a.app.Environment.Variables(ctx, actor, in.Team)
	if err != nil {
		return Variables{}, err
	}
	page, err := paging.Slice(in.page(), set)
	return Variables{listOf(page, variableOf), each(missing, func(m environment.Missing) MissingVariable { return MissingVariable(m) })}, err
}

type setSecretInput struct {
	VariablePath
	Body struct {
		Value  string `json:"value"`
		Secret *bool  `json:"secret,omitempty" doc:"True unless given. A plain setting is stored and shown as it is."`
	}
}

func (a *API) setSecret(ctx context.Context, actor authz.Actor, in *setSecretInput) (Variable, error) {
	v, err := a.app.Environment.Set(ctx, actor, in.Team, in.Name, in.Body.Value, in.Body.Secret == nil || *in.Body.Secret)
	return variableOf(v), err
}

func (a *API) deleteSecret(ctx context.Context, actor authz.Actor, in *VariablePath) error {
	return a.app.Environment.Delete(ctx, actor, in.Team, in.Name)
}

func (a *API) listSecretKeys(ctx context.Context, actor authz.Actor, _ *struct{}) (List[secrets.KeyUse], error) {
	keys, err := a.app.Environment.Keys(ctx, actor)
	return List[secrets.KeyUse]{Items: keys}, err
}

func (a *API) rotateSecrets(ctx context.Context, actor authz.Actor, _ *struct{}) (secrets.Rotation, error) {
	return a.app.Environment.Rotate(ctx, actor)
}
