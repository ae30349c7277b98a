package web

import (
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/views/ui"
)

func (v *visit) banners(org identity.Organisation) (banners []ui.Banner) {
	if org.Demo {
		banners = append(banners, ui.Banner{Tone: ui.Accent, Title: "Demo data", Text: "The teams, calls and amounts are made up. The skills really run."})
	}
	if v.team.ArchivedAt != nil {
		banners = append(banners, ui.Banner{Tone: ui.Accent, Title: "This team is archived", Text: "It cannot call, publish or subscribe. Its records stay."})
	}
	if err := v.app.Sandbox.Err(); err != nil {
		banners = append(banners, ui.Banner{Tone: ui.Warn, Title: "Python skills are refused", Text: fault.From(err).Message})
	} else if v.app.Sandbox.Off() {
		banners = append(banners, ui.Banner{Tone: ui.Warn, Title: "The sandbox is off", Text: "Skills' code runs with this server's own rights."})
	}
	return banners
}
