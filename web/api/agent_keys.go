package api

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"skillyard/internal/app/teams"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
)

const defaultOverlapHours = 24

// AgentKey is one of an agent's keys.
type AgentKey struct {
	ID         string     `json:"id"`
	Key        string     `json:"key,omitempty" doc:"Shown once."`
	Hint       string     `json:"hint" doc:"The key's last characters."`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  *time.Time `json:"expires_at"`
	LastUsedAt *time.Time `json:"last_used_at" doc:"Exact to a minute."`
	ReplacedAt *time.Time `json:"replaced_at"`
}

func agentKeyOf(c identity.Credential) AgentKey {
	return AgentKey{ID: id(c.ID), Hint: c.Hint, CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt, LastUsedAt: c.LastUsedAt, ReplacedAt: c.ReplacedAt}
}

func (a *API) mountKeys() {
	const tag, path = "Agents", "/teams/{team}/agents/{id}/keys"
	route(a, op{"list-keys", http.MethodGet, path, 0, tag, "List an agent's keys"}, a.listKeys)
	route(a, op{"rotate-key", http.MethodPost, path, http.StatusCreated, tag, "Give an agent a new key, with an overlap"}, a.rotateKey)
	action(a, op{"revoke-key", http.MethodDelete, path + "/{key_id}", 0, tag, "Revoke one key"}, a.revokeKey)
}

func (a *API) listKeys(ctx context.Context, actor authz.Actor, in *struct {
	TeamPath
	IDPath
	Paged
}) (List[AgentKey], error) {
	_, keys, err := a.app.Teams.Keys(ctx, actor, in.Team, in.number())
	if err != nil {
		return List[AgentKey]{}, err
	}
	page, err := paging.Slice(in.page(), keys)
	return listOf(page, agentKeyOf), err
}

type rotateKeyInput struct {
	TeamPath
	IDPath
	Body *struct {
		OverlapHours  *int `json:"overlap_hours,omitempty" doc:"How long the present keys go on working: 0 to 720, and 24 unless given."`
		ExpiresInDays *int `json:"expires_in_days,omitempty" doc:"0 is never. Unless given, the new key lasts as long as the last."`
	}
}

func (a *API) rotateKey(ctx context.Context, actor authz.Actor, in *rotateKeyInput) (AgentKey, error) {
	rotation := teams.Rotation{OverlapHours: defaultOverlapHours}
	if in.Body != nil {
		if rotation.Days = in.Body.ExpiresInDays; in.Body.OverlapHours != nil {
			rotation.OverlapHours = *in.Body.OverlapHours
		}
	}
	record, secret, err := a.app.Teams.RotateKey(ctx, actor, in.Team, in.number(), rotation)
	key := agentKeyOf(record)
	key.Key = secret
	return key, err
}

func (a *API) revokeKey(ctx context.Context, actor authz.Actor, in *struct {
	TeamPath
	IDPath
	KeyID string `path:"key_id"`
}) error {
	keyID, _ := strconv.ParseInt(in.KeyID, 10, 64)
	return a.app.Teams.RevokeKey(ctx, actor, in.Team, in.number(), keyID)
}
