package exporting

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/export"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
)

// Request says what to export. Left empty, it is this month, every team that the reader may see, and CSV.
type Request struct {
	// Give a Month, or the dates From and To, which are both included.
	Month, From, To string
	Team, Format    string
	// Group is empty for what the format gives unless told.
	Group string
}

// plan is a request that has been read and allowed.
type plan struct {
	settings      ledger.Settings
	from, to      time.Time
	team          identity.Team
	scope         authz.Scope
	readsAllTeams bool
	format        Format
	group         export.Group
}

func (s *Service) plan(ctx context.Context, actor authz.Actor, r Request) (p plan, err error) {
	p.scope = s.Policy.Scope(actor, authz.ReadBilling)
	p.readsAllTeams = p.scope.All
	if r.Team != "" {
		p.team, err = s.TeamFor(ctx, actor, authz.ReadBilling, r.Team)
		p.scope = authz.Scope{TeamIDs: []int64{p.team.ID}}
	} else if p.scope.Empty() {
		err = s.Authorize(actor, authz.ReadBilling, authz.Org())
	}
	if err != nil {
		return p, err
	}
	if p.format, err = formatNamed(r.Format); err != nil {
		return p, err
	}
	if p.group, err = groupNamed(r.Group); err != nil {
		return p, err
	}
	if p.settings, err = ledger.ReadSettings(s.DB.Read(ctx)); err != nil {
		return p, err
	}
	p.from, p.to, err = r.dates(p.settings.Month(s.Clock.Now()))
	return p, err
}

func (r Request) dates(month ledger.Month) (from, to time.Time, err error) {
	if r.From == "" && r.To == "" {
		if r.Month != "" {
			month, err = ledger.ParseMonth(r.Month)
		}
		return month.First(), month.Last(), err
	}
	if r.Month != "" {
		return from, to, fault.Field("month", "Give a month, or the dates from and to, but not both.")
	}
	if from, err = ledger.ParseDay(r.From); err != nil {
		return from, to, fault.Field("from", "The first day (from) must be a date such as 2026-12-01.")
	}
	if to, err = ledger.ParseDay(r.To); err != nil {
		return from, to, fault.Field("to", "The last day (to) must be a date such as 2026-12-31.")
	}
	if to.Before(from) {
		err = fault.Field("to", "The last day (to) is before the first (from).")
	}
	return from, to, err
}

func formatNamed(typed string) (Format, error) {
	var names []string
	for _, format := range Formats {
		if strings.EqualFold(format.Name, cmp.Or(strings.TrimSpace(typed), "csv")) {
			return format, nil
		}
		names = append(names, format.Name)
	}
	return Format{}, fault.Field("format", "There is no format %.20q. Choose from %s.", typed, strings.Join(names, ", "))
}

var groupSpellings = strings.NewReplacer("-", "_", " ", "_", "center", "centre")

func groupNamed(typed string) (export.Group, error) {
	group := export.Group(groupSpellings.Replace(strings.ToLower(strings.TrimSpace(typed))))
	if group != "" && !slices.Contains(export.Groups, group) {
		return "", fault.Field("group", "There is no group %.20q. Choose from detail, team, cost_centre, skill, agent, day, call.", typed)
	}
	return group, nil
}

func monthOf(day time.Time) ledger.Month { return ledger.Month{Year: day.Year(), Month: day.Month()} }

func (p plan) isMonth() bool {
	return p.from.Day() == 1 && p.to.Equal(monthOf(p.from).Last())
}

func (p plan) isStatement() bool { return p.format.Name == "pdf" && p.isMonth() && p.group == "" }

func (p plan) dates(between string) string {
	if p.isMonth() {
		return monthOf(p.from).String()
	}
	return p.from.Format(time.DateOnly) + between + p.to.Format(time.DateOnly)
}

// Teams lists those that finance may choose from, by name.
func (s *Service) Teams(ctx context.Context, actor authz.Actor) (teams []identity.Team, err error) {
	if err = s.Authorize(actor, authz.ReadBilling, authz.Org()); err == nil {
		err = s.DB.Read(ctx).Order("name").Find(&teams).Error
	}
	return teams, err
}
