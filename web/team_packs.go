package web

import (
	"strings"
	"unicode"

	"skillyard/internal/app/teams"
	"skillyard/internal/authz"
	"skillyard/internal/query"
	"skillyard/views"
)

func showPacks(v *visit) error {
	packs, err := v.app.Teams.Packs(v.ctx, v.actor, v.team.Slug, v.paging())
	if err != nil {
		return err
	}
	return v.page("Packs · "+v.team.Name, views.Packs(v.team, packs.Items, v.pages(packs.Next), v.mayInTeam(authz.ManageAgents)))
}

func showNewPack(v *visit) error {
	if err := v.app.Authorize(v.actor, authz.ManageAgents, authz.Team(v.team.ID)); err != nil {
		return err
	}
	return drawPackForm(v, "New pack", query.Pack{})
}

func showPack(v *visit) error {
	if err := v.app.Authorize(v.actor, authz.ManageAgents, authz.Team(v.team.ID)); err != nil {
		return err
	}
	pack, err := v.app.Teams.Pack(v.ctx, v.actor, v.team.Slug, v.id())
	if err != nil {
		return err
	}
	return drawPackForm(v, pack.Name, pack)
}

func drawPackForm(v *visit, title string, pack query.Pack) error {
	choices, err := v.app.Teams.Choices(v.ctx, v.actor, v.team.Slug)
	if err != nil {
		return err
	}
	return v.page(title+" · "+v.team.Name, views.PackForm(v.team, title, pack, choices.Skills, v.form))
}

func createPack(v *visit) error {
	if _, err := v.app.Teams.CreatePack(v.ctx, v.actor, v.team.Slug, v.packChanges()); err != nil {
		return v.refuse(err, showNewPack)
	}
	return v.finish(nil, v.teamURL("/packs"), "The pack is made. Give it to an agent in that agent's settings.")
}

func changePack(v *visit) error {
	if _, err := v.app.Teams.ChangePack(v.ctx, v.actor, v.team.Slug, v.id(), v.packChanges()); err != nil {
		return v.refuse(err, showPack)
	}
	return v.finish(nil, v.teamURL("/packs"), "The pack is saved.")
}

func deletePack(v *visit) error {
	return v.finish(v.app.Teams.DeletePack(v.ctx, v.actor, v.team.Slug, v.id()), v.teamURL("/packs"), "The pack is deleted.")
}

func (v *visit) packChanges() teams.PackChanges {
	return teams.PackChanges{Name: new(v.FormValue("name")), Description: new(v.FormValue("description")), Skills: v.tickedSkills()}
}

// tickedSkills includes the names typed below a list that was too long to show whole.
func (v *visit) tickedSkills() *[]string {
	typed := strings.FieldsFunc(v.FormValue("more_skills"), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;，、", r) })
	return new(append(typed, v.Request().PostForm["skills"]...))
}
