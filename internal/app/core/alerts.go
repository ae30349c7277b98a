package core

import (
	"skillyard/internal/alert"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/notify"
)

// FireAlert opens an alert and tells the skill's team, unless one of that kind is open already.
func (ch *Change) FireAlert(listing *catalog.Listing, kind alert.Kind, level alert.Level, summary string) error {
	a := &alert.Alert{SkillID: listing.ID, Kind: kind, Level: level, Summary: summary, FiredAt: ch.Now}
	if fired, err := alert.Fire(ch.Tx, a); err != nil || !fired {
		return err
	}
	return ch.AnnounceAlert(listing, a)
}

// AnnounceAlert tells the skill's team how an open alert stands. If it is muted, they hear when the mute ends.
func (ch *Change) AnnounceAlert(listing *catalog.Listing, a *alert.Alert) error {
	a.Withheld = a.Muted(ch.Now)
	if err := alert.Save(ch.Tx, a); err != nil || a.Withheld {
		return err
	}
	return ch.tellOfAlert(listing, "alert.fire", a.Text())
}

// ResolveAlert ends a skill's open alert of a kind, if it has one, and tells its team.
func (ch *Change) ResolveAlert(listing *catalog.Listing, kind alert.Kind) error {
	resolved, err := alert.Resolve(ch.Tx, listing.ID, kind, ch.Now)
	if err != nil || resolved == nil || resolved.Muted(ch.Now) {
		return err
	}
	return ch.tellOfAlert(listing, "alert.resolve", "Resolved: "+resolved.Summary)
}

func (ch *Change) tellOfAlert(listing *catalog.Listing, kind, title string) error {
	return ch.NotifyTeam(listing.TeamID, authz.Release, notify.Message{Kind: kind, Title: title, Link: "/skills/" + listing.Name + "/health"})
}
