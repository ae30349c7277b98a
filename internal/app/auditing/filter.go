package auditing

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"skillyard/internal/audit"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/query"
	"skillyard/internal/text"
)

// Filter is what an auditor typed. From and To are days in UTC, both included.
type Filter struct{ Who, Action, Team, Target, Kind, From, To string }

const maxFilter = 400

var actorID = regexp.MustCompile(`^(system|anonymous|(agent|user|skill):.+)$`)

func (s *Service) parse(ctx context.Context, f Filter) (parsed query.AuditFilter, err error) {
	for name, value := range map[string]*string{"who": &f.Who, "action": &f.Action, "team": &f.Team, "target": &f.Target, "kind": &f.Kind} {
		if *value, err = text.Optional(name, *value, maxFilter); err != nil {
			return parsed, err
		}
	}
	parsed = query.AuditFilter{Action: strings.ToLower(f.Action), Team: f.Team, Target: f.Target, Kind: audit.Kind(f.Kind)}
	if f.Kind != "" && !slices.Contains(audit.Kinds, parsed.Kind) {
		return parsed, fault.Field("kind", "The kind is change, sign_in, refusal or export.")
	}
	if parsed.From, parsed.Until, err = parseDays(f.From, f.To); err != nil {
		return parsed, err
	}
	parsed.Actor, err = s.actorNamed(ctx, f.Who)
	return parsed, err
}

func (s *Service) actorNamed(ctx context.Context, who string) (string, error) {
	if who == "" || actorID.MatchString(who) {
		return who, nil
	}
	if !strings.Contains(who, "@") {
		return "", fault.Field("who", "Name someone by their mail address, or as agent:7, system or anonymous.")
	}
	user, err := identity.UserByEmail(s.DB.Read(ctx), who)
	if fault.Is(err, fault.NotFound) {
		return "user:" + who, nil
	}
	return "user:" + user.Email, err
}

// parseDays gives the zero time for a day that is left out.
func parseDays(first, last string) (from, until time.Time, err error) {
	if first = strings.TrimSpace(first); first != "" {
		if from, err = time.Parse(time.DateOnly, first); err != nil {
			return from, until, fault.Field("from", "The first day is a date such as 2026-12-01.")
		}
	}
	if last = strings.TrimSpace(last); last == "" {
		return from, until, nil
	}
	if until, err = time.Parse(time.DateOnly, last); err != nil {
		return from, until, fault.Field("to", "The last day is a date such as 2026-12-31.")
	}
	if until.Before(from) {
		return from, until, fault.Field("to", "The last day is before the first.")
	}
	return from, until.AddDate(0, 0, 1), nil
}

// fields is the filter as an export's entry records it.
func (f Filter) fields() audit.Fields {
	fields := audit.Fields{}
	for name, value := range map[string]string{"who": f.Who, "action": f.Action, "team": f.Team, "target": f.Target, "kind": f.Kind, "from": f.From, "to": f.To} {
		if value = strings.TrimSpace(value); value != "" {
			fields[name] = value
		}
	}
	return fields
}
