package web

import (
	"skillyard/internal/authz"
	"skillyard/views"
)

func showMembers(v *visit) error { return drawMembers(v, "") }

func drawMembers(v *visit, newLink string) error {
	members, err := v.app.Teams.Members(v.ctx, v.actor, v.team.Slug, v.paging().Or("name"))
	if err != nil {
		return err
	}
	page := views.MembersPage{
		Team: v.team, Members: members.Items, Pages: v.pages(members.Next),
		MayManage: v.mayInTeam(authz.ManageMembers), NewLink: newLink, Form: v.form,
	}
	if page.Roles, err = v.app.Access.Choices(v.ctx, v.actor, v.team.Slug); err != nil {
		return err
	}
	if page.Data, err = v.app.Access.ClassificationsOf(v.ctx, v.actor, v.team.Slug); err != nil {
		return err
	}
	if page.MayManage {
		if page.Invitations, err = v.app.Teams.Invitations(v.ctx, v.actor, v.team.Slug); err != nil {
			return err
		}
		if page.Invitations, page.InvitationPages, err = pageOf(v, "invitations", page.Invitations); err != nil {
			return err
		}
	}
	return v.page("Members · "+v.team.Name, views.Members(page))
}

func invite(v *visit) error {
	_, token, err := v.app.Teams.Invite(v.ctx, v.actor, v.team.Slug, v.FormValue("email"), v.FormValue("role"))
	if err != nil {
		return v.refuse(err, showMembers)
	}
	return drawMembers(v, v.origin()+"/join/"+token)
}

func withdrawInvitation(v *visit) error {
	err := v.app.Teams.WithdrawInvitation(v.ctx, v.actor, v.team.Slug, v.id())
	return v.finish(err, v.teamURL("/members"), "The invitation is withdrawn.")
}

func setMemberRole(v *visit) error {
	user, err := v.app.Teams.SetMember(v.ctx, v.actor, v.team.Slug, v.FormValue("email"), v.FormValue("role"))
	return v.finish(err, v.teamURL("/members"), "The role of "+user.Name+" is now "+v.FormValue("role")+".")
}

func removeMember(v *visit) error {
	email := v.FormValue("email")
	err := v.app.Teams.RemoveMember(v.ctx, v.actor, v.team.Slug, email)
	if err == nil && email == v.actor.Email {
		return v.finish(nil, "/", "You have left "+v.team.Name+".")
	}
	return v.finish(err, v.teamURL("/members"), email+" is no longer in the team.")
}
