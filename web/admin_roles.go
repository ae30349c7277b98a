package web

import (
	"cmp"
	"slices"

	"skillyard/internal/app/access"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/views"
)

// matrixColumns is how many roles fit side by side.
const matrixColumns = 8

func (v *visit) rolesOf(kind authz.Kind) ([]access.Role, error) {
	if !slices.Contains([]authz.Kind{authz.ForOrg, authz.ForTeams, authz.Named}, kind) {
		return nil, fault.New(fault.NotFound, "A role's kind is org, team or named.")
	}
	roles, err := v.app.Access.Roles(v.ctx, v.actor)
	return slices.DeleteFunc(roles, func(r access.Role) bool { return r.Kind != kind }), err
}

func (v *visit) roleKind() authz.Kind { return cmp.Or(authz.Kind(v.QueryParam("kind")), authz.ForOrg) }

func (v *visit) tickedActions() (actions []authz.Action) {
	for _, name := range v.Request().PostForm["permissions"] {
		actions = append(actions, authz.Action(name))
	}
	return actions
}

func showRoles(v *visit) error {
	kind, request := v.roleKind(), paging.Request{Cursor: v.QueryParam("cursor")}
	roles, err := v.rolesOf(kind)
	if err != nil {
		return err
	}
	if kind != authz.Named {
		request.Limit = matrixColumns
	}
	page, err := paging.Slice(request, roles)
	if err != nil {
		return err
	}
	actions := v.app.Policy.Offered(kind)
	if kind == authz.ForOrg {
		actions = authz.Actions()
	}
	return v.page("Roles", views.Roles(views.RolesPage{
		Kind: kind, Roles: page.Items, Actions: actions, Pages: v.pages(page.Next), MayManage: v.may(authz.ManageRoles, authz.Org()),
	}))
}

func showNewRole(v *visit) error {
	if err := v.app.Authorize(v.actor, authz.ManageRoles, authz.Org()); err != nil {
		return err
	}
	role := authz.Role{Kind: v.roleKind()}
	if from := v.QueryParam("from"); from != "" {
		model, err := v.app.Access.Role(v.ctx, v.actor, from)
		if err != nil {
			return err
		}
		role.Kind, role.Actions = model.Kind, model.Actions
	}
	return drawRole(v, "New role", access.Role{Role: role}, true)
}

func showRole(v *visit) error {
	role, err := v.app.Access.Role(v.ctx, v.actor, v.Param("role"))
	if err != nil {
		return err
	}
	return drawRole(v, role.Name+" · Roles", role, v.app.Access.MayChange(v.actor, role.Role) == nil)
}

func drawRole(v *visit, title string, role access.Role, mayChange bool) error {
	others, err := v.rolesOf(role.Kind)
	if err != nil {
		return err
	}
	page := views.RolePage{Role: role, Actions: role.Actions, MayChange: mayChange, MayManage: v.may(authz.ManageRoles, authz.Org()), Form: v.form}
	if mayChange {
		page.Actions = slices.DeleteFunc(v.app.Policy.Offered(role.Kind), func(a authz.Action) bool { return !v.may(a, authz.Org()) })
	}
	for _, other := range others {
		if other.Name == role.Name {
			continue
		}
		if other.Shipped() {
			page.Beside = append(page.Beside, other)
		}
		if len(v.app.Policy.Lacks(v.actor, other.Role, authz.Org())) == 0 {
			page.Replacements = append(page.Replacements, other.Name)
		}
	}
	return v.page(title, views.Role(page))
}

func createRole(v *visit) error {
	role, err := v.app.Access.CreateRole(v.ctx, v.actor, authz.Role{Name: v.FormValue("name"), Kind: v.roleKind(), Description: v.FormValue("description"), Actions: v.tickedActions()})
	if err != nil {
		return v.refuse(err, showNewRole)
	}
	to := views.RolesOfKindURL(role.Kind)
	if role.Kind == authz.Named {
		to = views.RoleURL(role.Name) + "/holders"
	}
	return v.finish(nil, to, "The role "+role.Name+" is made.")
}

func saveRole(v *visit) error {
	role, err := v.app.Access.UpdateRole(v.ctx, v.actor, v.Param("role"), v.FormValue("description"), v.tickedActions())
	if err != nil {
		return v.refuse(err, showRole)
	}
	to := views.RoleURL(role.Name)
	if role.Name == v.actor.Role && !role.Has(authz.ReadRoles) {
		to = "/"
	}
	return v.finish(nil, to, "The role "+role.Name+" is saved.")
}

func deleteRole(v *visit) error {
	name, to := v.Param("role"), views.RolesOfKindURL(v.roleKind())
	if name == v.actor.Role {
		to = "/"
	}
	return v.finish(v.app.Access.DeleteRole(v.ctx, v.actor, name, v.FormValue("replacement")), to, "The role "+name+" is deleted.")
}

func showRoleHolders(v *visit) error {
	role, err := v.app.Access.Role(v.ctx, v.actor, v.Param("role"))
	if err != nil {
		return err
	}
	holders, err := v.app.Access.Holders(v.ctx, v.actor, role.Name, v.paging())
	if err != nil {
		return err
	}
	mayGrant := role.Kind == authz.Named && v.app.Access.MayChange(v.actor, role.Role) == nil
	return v.page("Holders of "+role.Name, views.RoleHolders(role, holders.Items, v.pages(holders.Next), mayGrant, v.form))
}

func grantRole(v *visit) error {
	holder, err := v.app.Access.Grant(v.ctx, v.actor, v.Param("role"), v.FormValue("who"))
	if err != nil {
		return v.refuse(err, showRoleHolders)
	}
	return v.finish(nil, views.RoleURL(holder.Role)+"/holders", holder.Name+" now holds "+holder.Role+".")
}

func revokeRole(v *visit) error {
	return v.finish(v.app.Access.Revoke(v.ctx, v.actor, v.Param("role"), v.id()), views.RoleURL(v.Param("role"))+"/holders", "The role is taken away.")
}

func showClassifications(v *visit) error {
	teams, err := v.app.Access.TeamsData(v.ctx, v.actor, v.QueryParam("q"), v.paging())
	if err != nil {
		return err
	}
	return v.page("Data that teams may use", views.Classifications(teams.Items, v.QueryParam("q"), v.pages(teams.Next), v.may(authz.ManageRoles, authz.Org())))
}

func setClassifications(v *visit) error {
	team := v.FormValue("team")
	_, err := v.app.Access.SetClassifications(v.ctx, v.actor, team, v.Request().PostForm["allowed"])
	return v.finish(err, v.Request().URL.RequestURI(), "The data that "+team+" may use is saved.")
}
