package api

import (
	"context"
	"net/http"
	"slices"

	"skillyard/internal/app/access"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Role is a name for some permissions.
type Role struct {
	Name        string         `json:"name"`
	Kind        authz.Kind     `json:"kind" enum:"org,team,named"`
	Description string         `json:"description"`
	Permissions []authz.Action `json:"permissions" nullable:"false"`
	Shipped     bool           `json:"shipped" doc:"A shipped role cannot be changed."`
}

// RoleHolder is a person, agent or team that holds a role.
type RoleHolder struct {
	ID   string `json:"id,omitempty" doc:"The grant's id, for a named role."`
	Kind string `json:"kind" enum:"person,agent,team"`
	Who  string `json:"who" doc:"A mail address, agent:ID or a team's slug."`
	Name string `json:"name"`
	Team string `json:"team,omitempty" doc:"An agent's team, or the team in which a person holds the role."`
}

// Permission is an action that a role can allow.
type Permission struct {
	Name        authz.Action   `json:"name"`
	Description string         `json:"description"`
	Kinds       []authz.Kind   `json:"kinds" nullable:"false" doc:"The kinds of custom role that can have it."`
	Needs       []authz.Action `json:"needs,omitempty" doc:"What a custom role must have along with it."`
}

// TeamClassifications is the data that a team may use.
type TeamClassifications struct {
	Allowed []string `json:"allowed" nullable:"false" doc:"Some of public, internal, confidential and restricted."`
}

// RolePath is the {role} of a path.
type RolePath struct {
	Role string `path:"role" doc:"The role's name."`
}

func (a *API) mountRoles() {
	const tag = "Roles"
	route(a, op{"list-permissions", http.MethodGet, "/permissions", 0, tag, "List the actions that a role can allow"}, a.listPermissions)
	route(a, op{"list-roles", http.MethodGet, "/roles", 0, tag, "List every role"}, a.listRoles)
	route(a, op{"create-role", http.MethodPost, "/roles", http.StatusCreated, tag, "Make a custom or named role"}, a.createRole)
	route(a, op{"get-role", http.MethodGet, "/roles/{role}", 0, tag, "Read a role"}, a.getRole)
	route(a, op{"update-role", http.MethodPut, "/roles/{role}", 0, tag, "Change what a role allows"}, a.updateRole)
	action(a, op{"delete-role", http.MethodDelete, "/roles/{role}", 0, tag, "Delete a role"}, a.deleteRole)
	route(a, op{"list-role-holders", http.MethodGet, "/roles/{role}/holders", 0, tag, "List who holds a role"}, a.listRoleHolders)
	route(a, op{"grant-role", http.MethodPost, "/roles/{role}/holders", http.StatusCreated, tag, "Grant a named role"}, a.grantRole)
	action(a, op{"revoke-role", http.MethodDelete, "/roles/{role}/holders/{id}", 0, tag, "Take a named role away"}, a.revokeRole)
	route(a, op{"list-team-roles", http.MethodGet, "/teams/{team}/roles", 0, tag, "List the roles that can be held in a team"}, a.listTeamRoles)
	route(a, op{"get-classifications", http.MethodGet, "/teams/{team}/classifications", 0, tag, "Read which data a team may use"}, a.getClassifications)
	route(a, op{"set-classifications", http.MethodPut, "/teams/{team}/classifications", 0, tag, "Set which data a team may use"}, a.setClassifications)
	route(a, op{"why", http.MethodGet, "/why", 0, tag, "Explain why something is allowed or refused"}, a.why)
}

func roleOf(r authz.Role) Role { return Role{r.Name, r.Kind, r.Description, r.Actions, r.Shipped()} }

func roleHolderOf(h query.RoleHolder) RoleHolder {
	holder := RoleHolder{Kind: h.Kind, Who: h.Who, Name: h.Name, Team: h.Team}
	if h.GrantID != 0 {
		holder.ID = id(h.GrantID)
	}
	return holder
}

func (a *API) listPermissions(_ context.Context, _ authz.Actor, in *Paged) (List[Permission], error) {
	page, err := paging.Slice(in.page(), authz.Actions())
	return listOf(page, func(action authz.Action) Permission {
		kinds := slices.DeleteFunc([]authz.Kind{authz.ForOrg, authz.ForTeams}, func(k authz.Kind) bool { return !slices.Contains(a.app.Policy.Offered(k), action) })
		return Permission{action, action.Phrase(), kinds, action.Needs()}
	}), err
}

func (a *API) listRoles(ctx context.Context, actor authz.Actor, in *Paged) (List[Role], error) {
	roles, err := a.app.Access.Roles(ctx, actor)
	if err != nil {
		return List[Role]{}, err
	}
	page, err := paging.Slice(in.page(), roles)
	return listOf(page, func(r access.Role) Role { return roleOf(r.Role) }), err
}

func (a *API) listTeamRoles(ctx context.Context, actor authz.Actor, in *teamList) (List[Role], error) {
	choices, err := a.app.Access.Choices(ctx, actor, in.Team)
	if err != nil {
		return List[Role]{}, err
	}
	page, err := paging.Slice(in.page(), choices)
	return listOf(page, func(c access.Choice) Role { return roleOf(c.Role) }), err
}

type createRoleInput struct {
	Body struct {
		Name        string         `json:"name"`
		Kind        authz.Kind     `json:"kind" enum:"org,team,named"`
		Description string         `json:"description,omitempty"`
		Permissions []authz.Action `json:"permissions,omitempty" maxItems:"200"`
	}
}

func (a *API) createRole(ctx context.Context, actor authz.Actor, in *createRoleInput) (Role, error) {
	role, err := a.app.Access.CreateRole(ctx, actor, authz.Role{Name: in.Body.Name, Kind: in.Body.Kind, Description: in.Body.Description, Actions: in.Body.Permissions})
	return roleOf(role), err
}

func (a *API) getRole(ctx context.Context, actor authz.Actor, in *RolePath) (Role, error) {
	role, err := a.app.Access.Role(ctx, actor, in.Role)
	return roleOf(role.Role), err
}

type updateRoleInput struct {
	RolePath
	Body struct {
		Description string         `json:"description,omitempty"`
		Permissions []authz.Action `json:"permissions,omitempty" maxItems:"200"`
	}
}

func (a *API) updateRole(ctx context.Context, actor authz.Actor, in *updateRoleInput) (Role, error) {
	role, err := a.app.Access.UpdateRole(ctx, actor, in.Role, in.Body.Description, in.Body.Permissions)
	return roleOf(role), err
}

type deleteRoleInput struct {
	RolePath
	Replacement string `query:"replacement" doc:"The role that its holders get. Needed if a custom role is held. For an organisation role it can be none."`
}

func (a *API) deleteRole(ctx context.Context, actor authz.Actor, in *deleteRoleInput) error {
	return a.app.Access.DeleteRole(ctx, actor, in.Role, in.Replacement)
}

type listRoleHoldersInput struct {
	RolePath
	Paged
}

func (a *API) listRoleHolders(ctx context.Context, actor authz.Actor, in *listRoleHoldersInput) (List[RoleHolder], error) {
	page, err := a.app.Access.Holders(ctx, actor, in.Role, in.page())
	return listOf(page, roleHolderOf), err
}

type grantRoleInput struct {
	RolePath
	Body struct {
		Who string `json:"who" doc:"A person's address, a team's slug, or an agent as TEAM/NAME or agent:ID."`
	}
}

func (a *API) grantRole(ctx context.Context, actor authz.Actor, in *grantRoleInput) (RoleHolder, error) {
	holder, err := a.app.Access.Grant(ctx, actor, in.Role, in.Body.Who)
	return roleHolderOf(holder), err
}

type revokeRoleInput struct {
	RolePath
	IDPath
}

func (a *API) revokeRole(ctx context.Context, actor authz.Actor, in *revokeRoleInput) error {
	return a.app.Access.Revoke(ctx, actor, in.Role, in.number())
}

func (a *API) getClassifications(ctx context.Context, actor authz.Actor, in *TeamPath) (TeamClassifications, error) {
	allowed, err := a.app.Access.ClassificationsOf(ctx, actor, in.Team)
	return TeamClassifications{allowed}, err
}

type setClassificationsInput struct {
	TeamPath
	Body TeamClassifications
}

func (a *API) setClassifications(ctx context.Context, actor authz.Actor, in *setClassificationsInput) (TeamClassifications, error) {
	allowed, err := a.app.Access.SetClassifications(ctx, actor, in.Team, in.Body.Allowed)
	return TeamClassifications{allowed}, err
}
