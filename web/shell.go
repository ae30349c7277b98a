package web

import (
	"strings"

	"skillyard/internal/app/accounts"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/views"
	"skillyard/views/ui"
)

// entry is a link of the side bar, and the permission that its page takes.
type entry struct {
	label, path, icon string
	needs             authz.Action
}

var (
	mainMenu = []entry{
		{"Home", "/", "home", authz.ReadCatalog},
		{"Inbox", ui.InboxURL, "inbox", authz.ReadCatalog},
		{"Skills", "/skills", "skills", authz.ReadCatalog},
		{"Publish", "/publish", "publish", authz.Publish},
		{"Demand", "/demand", "search", authz.ReadDemand},
		{"Adoption", views.AdoptionURL, "award", authz.ReadAdoption},
		{"Health", views.HealthURL, "health", authz.ReadCalls},
		{"Alerts", "/alerts", "alert", authz.ReadAlerts},
		{"Calls", "/calls", "calls", authz.ReadCalls},
		{"Runs", views.RunsURL, "play", authz.ReadCatalog},
		{"Reports", "/reports", "calendar", authz.ReadReports},
	}
	teamMenu = []entry{
		{"Overview", "", "team", authz.ReadTeam},
		{"Subscriptions", "/subscriptions", "plug", authz.ReadTeam},
		{"Agents", "/agents", "agent", authz.ReadTeam},
		{"Feed", "/feed", "download", authz.ReadTeam},
		{"Edge", "/edge", "chip", authz.ReadCalls},
		{"Packs", "/packs", "pack", authz.ReadTeam},
		{"Sources", "/sources", "switch", authz.ManageSources},
		{"Imports", "/imports", "publish", authz.Publish},
		{"Secrets", "/secrets", "key", authz.ManageSecrets},
		{"Webhooks", "/webhooks", "send", authz.ManageWebhooks},
		{"Members", "/members", "people", authz.ReadTeam},
		{"Privacy", "/privacy", "key", authz.ErasePayloads},
		{"Billing", "/billing", "wallet", authz.ReadBilling},
	}
	organisationMenu = []entry{
		{"Finance", "/billing", "ledger", authz.ReadBilling},
		{"Teams", "/admin/teams", "team", authz.ReadTeam},
		{"People", "/admin/people", "people", authz.ReadPeople},
		{"Roles", views.RolesURL, "sliders", authz.ReadRoles},
		{"Review queue", "/admin/reviews", "check", authz.Curate},
		{"Keys and folders", "/admin/secrets", "key", authz.ManageKeys},
		{"Sources", views.AllSourcesURL, "switch", authz.ManageSources},
		{"Jobs", "/admin/jobs", "clock", authz.ReadJobs},
		{"Audit log", "/admin/audit", "audit", authz.ReadAudit},
		{"Privacy", views.PrivacyURL, "key", authz.ReadAudit},
		{"Settings", "/admin/settings", "sliders", authz.ManageSettings},
	}
)

func (v *visit) shell() (ui.Shell, error) {
	org, err := v.app.Accounts.Organisation(v.ctx)
	if err != nil {
		return ui.Shell{}, err
	}
	unread, err := v.app.Accounts.Unread(v.ctx, v.actor)
	if err != nil {
		return ui.Shell{}, err
	}
	shell := ui.Shell{
		Unread:       unread.Count,
		Organisation: org.Name,
		Person:       v.actor.Name,
		Main:         v.menu("", mainMenu, v.maySomewhere),
		Oversight:    v.menu("", organisationMenu, func(a authz.Action) bool { return v.may(a, authz.Org()) }),
		Banners:      v.banners(org),
		Done:         v.takeFlash(doneCookie),
		Refused:      v.takeFlash(refusedCookie),
	}
	for i, link := range shell.Main {
		if link.URL == ui.InboxURL {
			shell.Main[i].Count = unread.Count
		}
	}
	if team := v.teamInView(); team.ID != 0 {
		shell.Team, shell.Teams = team.Name, v.teamChoices(team)
		shell.TeamPages = v.menu(views.TeamURL(team.Slug), teamMenu, func(a authz.Action) bool { return v.may(a, authz.Team(team.ID)) })
	}
	return shell, nil
}

func (v *visit) menu(prefix string, entries []entry, allowed func(authz.Action) bool) (links []ui.Link) {
	here := v.Request().URL.Path
	for _, e := range entries {
		if allowed(e.needs) {
			to := prefix + e.path
			current := here == to || e.path != "" && strings.HasPrefix(here, to+"/")
			links = append(links, ui.Link{Label: e.label, URL: to, Icon: e.icon, Current: current})
		}
	}
	return links
}

// openTeam finds the team in the path, and keeps it in the side bar on later pages.
func (v *visit) openTeam() (err error) {
	team, err := v.app.Teams.Get(v.ctx, v.actor, v.Param("team"))
	if err != nil {
		return err
	}
	v.team = team
	if _, member := v.actor.SeatIn(team.ID); member {
		v.setCookie(teamCookie, team.Slug, accounts.SessionLifetime)
	}
	return nil
}

// inTeam makes a handler for a page under /teams/{team}.
func inTeam(h handler) handler {
	return func(v *visit) error {
		if err := v.openTeam(); err != nil {
			return err
		}
		return h(v)
	}
}

// teamInView is the page's team, or else the person's own that they last opened. It is zero if they have none.
func (v *visit) teamInView() (team identity.Team) {
	if v.team.ID != 0 {
		return v.team
	}
	for i, seat := range v.actor.Teams {
		if i == 0 || seat.Slug == v.cookie(teamCookie) {
			team = identity.Team{ID: seat.TeamID, Slug: seat.Slug, Name: seat.Name}
		}
	}
	return team
}

func (v *visit) teamChoices(inView identity.Team) (links []ui.Link) {
	for _, seat := range v.actor.Teams {
		link := ui.Link{Label: seat.Name, URL: views.TeamURL(seat.Slug), Icon: "team"}
		if seat.TeamID == inView.ID {
			link.Icon = "check"
		}
		links = append(links, link)
	}
	if v.may(authz.ReadTeam, authz.Org()) {
		links = append(links, ui.Link{Label: "All teams", URL: "/admin/teams", Icon: "next"})
	}
	return links
}

func (v *visit) mayInTeam(action authz.Action) bool { return v.may(action, authz.Team(v.team.ID)) }

func (v *visit) teamURL(page string) string { return views.TeamURL(v.team.Slug) + page }
