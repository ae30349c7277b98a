package web

import "skillyard/views"

func showArchive(v *visit) error {
	impact, err := v.app.Teams.ArchiveImpact(v.ctx, v.actor, v.team.Slug)
	if err != nil {
		return err
	}
	return v.page("Archive · "+v.team.Name, views.TeamArchive(impact))
}

func archiveTeam(v *visit) error {
	_, err := v.app.Teams.Archive(v.ctx, v.actor, v.team.Slug)
	return v.finish(err, "/admin/teams", v.team.Name+" is archived.")
}

func restoreTeam(v *visit) error {
	_, err := v.app.Teams.Restore(v.ctx, v.actor, v.team.Slug)
	return v.finish(err, v.teamURL(""), v.team.Name+" is restored.")
}
