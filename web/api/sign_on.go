package api

import (
	"context"
	"net/http"

	"skillyard/internal/app/signon"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
)

// SignOnSettings describe the OpenID provider.
type SignOnSettings struct {
	Name         string  `json:"name,omitempty" doc:"What the sign-in page calls the provider."`
	Issuer       string  `json:"issuer"`
	ClientID     string  `json:"client_id"`
	ClientSecret *string `json:"client_secret,omitempty" doc:"Stored sealed, and never shown. Left out, the stored one stays; empty, the client is public."`
	Scopes       string  `json:"scopes,omitempty" doc:"Asked for besides openid, email and profile, with spaces between."`
	GroupsClaim  string  `json:"groups_claim,omitempty" doc:"The claim that lists a person's groups. The default is groups."`
	Audience     string  `json:"audience,omitempty" doc:"Accepted in access tokens besides this server's address."`
	OpenToAll    bool    `json:"open_to_all,omitempty" doc:"Make an account for anyone whom the provider signs in, and not only for mapped groups."`
}

// SignOn is how single sign-on is set up.
type SignOn struct {
	Enabled     bool   `json:"enabled"`
	Name        string `json:"name"`
	Issuer      string `json:"issuer"`
	ClientID    string `json:"client_id"`
	HasSecret   bool   `json:"has_secret"`
	Scopes      string `json:"scopes"`
	GroupsClaim string `json:"groups_claim"`
	Audience    string `json:"audience"`
	OpenToAll   bool   `json:"open_to_all"`
	RedirectURI string `json:"redirect_uri" doc:"To be registered at the provider."`
	Passwords   bool   `json:"passwords"`
	Proven      bool   `json:"proven" doc:"An administrator has signed in with these settings, so passwords can be turned off."`
}

// GroupRole gives a role to the people of one of the provider's groups.
type GroupRole struct {
	Group string `json:"group"`
	Team  string `json:"team,omitempty" doc:"A team's slug. Without one, the role is an organisation role."`
	Role  string `json:"role"`
}

// GroupMapping is a stored GroupRole.
type GroupMapping struct {
	ID string `json:"id"`
	GroupRole
}

// LinkedAgent lets the provider's access tokens stand for an agent.
type LinkedAgent struct {
	ID        string `json:"id"`
	Team      string `json:"team"`
	AgentID   string `json:"agent_id"`
	AgentName string `json:"agent_name"`
	Kind      string `json:"kind" enum:"subject,client_id"`
	Value     string `json:"value"`
}

func (a *API) mountSignOn() {
	const tag, path = "Single sign-on", "/sign-on"
	route(a, op{"get-sign-on", http.MethodGet, path, 0, tag, "Read how single sign-on is set up"}, a.getSignOn)
	route(a, op{"set-up-sign-on", http.MethodPut, path, 0, tag, "Check and store the OpenID provider"}, a.setUpSignOn)
	action(a, op{"turn-off-sign-on", http.MethodDelete, path, 0, tag, "Turn single sign-on off, and passwords on"}, a.turnOffSignOn)
	route(a, op{"set-passwords", http.MethodPut, path + "/passwords", 0, tag, "Turn passwords off or on"}, a.setPasswords)
	route(a, op{"list-group-mappings", http.MethodGet, path + "/mappings", 0, tag, "List the mappings of groups to roles"}, a.listGroupMappings)
	route(a, op{"add-group-mapping", http.MethodPost, path + "/mappings", http.StatusCreated, tag, "Map a group to a role"}, a.addGroupMapping)
	action(a, op{"remove-group-mapping", http.MethodDelete, path + "/mappings/{id}", 0, tag, "Remove a mapping"}, a.removeGroupMapping)
	route(a, op{"list-linked-agents", http.MethodGet, path + "/agents", 0, tag, "List the agents that the provider's tokens stand for"}, a.listLinkedAgents)
	route(a, op{"link-agent", http.MethodPost, path + "/agents", http.StatusCreated, tag, "Link an agent to a subject or client id"}, a.linkAgent)
	action(a, op{"unlink-agent", http.MethodDelete, path + "/agents/{id}", 0, tag, "Remove an agent's link"}, a.unlinkAgent)
	action(a, op{"untie-person", http.MethodDelete, path + "/people/{email}", 0, tag, "Untie a person from their subject at the provider"}, a.untiePerson)
	a.mountResourceMetadata()
}

func (a *API) getSignOn(ctx context.Context, actor authz.Actor, _ *struct{}) (SignOn, error) {
	s, err := a.app.SignOn.Status(ctx, actor)
	return SignOn{
		Enabled: s.Exists(), Name: s.Name, Issuer: s.Issuer, ClientID: s.ClientID, HasSecret: s.HasSecret, Scopes: s.Scopes, GroupsClaim: s.GroupsClaim,
		Audience: s.Audience, OpenToAll: s.OpenToAll, RedirectURI: visitOf(ctx).baseURL + signon.ReturnPath, Passwords: !s.PasswordsOff, Proven: s.Proven,
	}, err
}

func (a *API) setUpSignOn(ctx context.Context, actor authz.Actor, in *struct{ Body SignOnSettings }) (SignOn, error) {
	if err := a.app.SignOn.SetUp(ctx, actor, signon.Settings(in.Body)); err != nil {
		return SignOn{}, err
	}
	return a.getSignOn(ctx, actor, nil)
}

func (a *API) turnOffSignOn(ctx context.Context, actor authz.Actor, _ *struct{}) error {
	return a.app.SignOn.TurnOff(ctx, actor)
}

type setPasswordsInput struct {
	Body struct {
		Passwords bool `json:"passwords"`
	}
}

func (a *API) setPasswords(ctx context.Context, actor authz.Actor, in *setPasswordsInput) (SignOn, error) {
	if err := a.app.SignOn.SetPasswords(ctx, actor, in.Body.Passwords); err != nil {
		return SignOn{}, err
	}
	return a.getSignOn(ctx, actor, nil)
}

func (a *API) listGroupMappings(ctx context.Context, actor authz.Actor, in *Paged) (List[GroupMapping], error) {
	page, err := a.app.SignOn.Mappings(ctx, actor, in.page())
	return listOf(page, groupMappingOf), err
}

func (a *API) addGroupMapping(ctx context.Context, actor authz.Actor, in *struct{ Body GroupRole }) (GroupMapping, error) {
	m, err := a.app.SignOn.AddMapping(ctx, actor, in.Body.Group, in.Body.Team, in.Body.Role)
	return groupMappingOf(m), err
}

func (a *API) removeGroupMapping(ctx context.Context, actor authz.Actor, in *IDPath) error {
	return a.app.SignOn.RemoveMapping(ctx, actor, in.number())
}

func (a *API) listLinkedAgents(ctx context.Context, actor authz.Actor, in *Paged) (List[LinkedAgent], error) {
	page, err := a.app.SignOn.AgentLinks(ctx, actor, in.page())
	return listOf(page, linkedAgentOf), err
}

type linkAgentInput struct {
	Body struct {
		Team  string `json:"team" doc:"The team's slug."`
		Agent string `json:"agent" doc:"The agent's id or name."`
		Kind  string `json:"kind" enum:"subject,client_id"`
		Value string `json:"value" doc:"The subject or client id in the provider's tokens."`
	}
}

func (a *API) linkAgent(ctx context.Context, actor authz.Actor, in *linkAgentInput) (LinkedAgent, error) {
	link, err := a.app.SignOn.LinkAgent(ctx, actor, in.Body.Team, in.Body.Agent, in.Body.Kind, in.Body.Value)
	return linkedAgentOf(link), err
}

func (a *API) unlinkAgent(ctx context.Context, actor authz.Actor, in *IDPath) error {
	return a.app.SignOn.UnlinkAgent(ctx, actor, in.number())
}

type untiePersonInput struct {
	Email string `path:"email"`
}

func (a *API) untiePerson(ctx context.Context, actor authz.Actor, in *untiePersonInput) error {
	return a.app.SignOn.Untie(ctx, actor, in.Email)
}

func groupMappingOf(m identity.Mapping) GroupMapping {
	return GroupMapping{id(m.ID), GroupRole{Group: m.GroupName, Team: m.Team, Role: m.Role}}
}

func linkedAgentOf(l identity.AgentLink) LinkedAgent {
	return LinkedAgent{ID: id(l.ID), Team: l.Team, AgentID: id(l.AgentID), AgentName: l.AgentName, Kind: l.Kind, Value: l.Value}
}
