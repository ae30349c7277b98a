package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Outcomes are the values that Filter.Outcome takes.
var Outcomes = []string{
	string(gateway.Succeeded), string(gateway.Cached), string(gateway.FellBack), string(gateway.Rejected), string(gateway.Refused),
	string(gateway.NotSent), string(gateway.Failed), string(gateway.Unknown),
}

// Filter narrows a list of calls. An empty field does not.
type Filter struct {
	// Team made the calls, and ProviderTeam owns the skill. Both are slugs.
	Team, ProviderTeam string
	Skill              string
	AgentID            int64
	Outcome            string
	TraceID            string
	// Month (2026-12) or Day (2026-12-31) is when the call began, in the billing zone.
	Month, Day string
}

// List gives the calls that the actor may read, newest first.
func (s *Service) List(ctx context.Context, actor authz.Actor, filter Filter, page paging.Request) (paging.Page[query.Call], error) {
	list, err := s.search(ctx, actor, filter, page, 0)
	return list.Page, err
}

// patience is how long a person's page looks for matches before it shows what it has.
const patience = 50 * time.Millisecond

// Reach is why a page of calls stops short, if it does.
type Reach struct {
	// SearchedTo is how far back a search got before its patience ran out.
	SearchedTo time.Time
	// Dropped is a notice, on a last page that would go on but for retention.
	Dropped string
}

// Browse is List that answers promptly, also if the filter's matches are few and far between.
func (s *Service) Browse(ctx context.Context, actor authz.Actor, filter Filter, page paging.Request) (paging.Page[query.Call], Reach, error) {
	list, err := s.search(ctx, actor, filter, page, patience)
	reach := Reach{SearchedTo: list.SearchedTo}
	if err != nil || list.Next != "" {
		return list.Page, reach, err
	}
	var period query.CallFilter
	kept, err := calls.ReadRetention(s.DB.Read(ctx))
	if err = cmp.Or(err, filter.bound(s.DB.Read(ctx), &period)); period.From.Before(kept.KeptFrom) {
		reach.Dropped = kept.Notice()
	}
	return list.Page, reach, err
}

func (s *Service) search(ctx context.Context, actor authz.Actor, filter Filter, page paging.Request, patience time.Duration) (list query.CallList, err error) {
	tx := s.DB.Read(ctx)
	narrowed, err := filter.resolve(tx)
	if err != nil {
		return list, err
	}
	if list, err = query.SearchCalls(tx, s.scope(actor), narrowed, page, patience); err != nil {
		return list, err
	}
	return list, s.redact(tx, actor, list.Items)
}

func (f Filter) resolve(tx db.Tx) (q query.CallFilter, err error) {
	q = query.CallFilter{AgentID: f.AgentID, Skill: strings.TrimSpace(f.Skill), Outcome: gateway.Outcome(f.Outcome)}
	if f.Outcome != "" && !slices.Contains(Outcomes, f.Outcome) {
		return q, fault.Field("outcome", "The outcome must be one of: %s.", strings.Join(Outcomes, ", "))
	}
	var valid bool
	if q.TraceID, valid = parseTraceID(f.TraceID); !valid && f.TraceID != "" {
		return q, fault.Field("trace_id", "A trace id is 32 hex digits.")
	}
	if q.TeamID, err = teamID(tx, f.Team); err != nil {
		return q, err
	}
	if q.ProviderTeamID, err = teamID(tx, f.ProviderTeam); err != nil {
		return q, err
	}
	return q, f.bound(tx, &q)
}

func teamID(tx db.Tx, slug string) (int64, error) {
	if slug == "" {
		return 0, nil
	}
	team, err := identity.TeamBySlug(tx, slug)
	return team.ID, err
}

func (f Filter) bound(tx db.Tx, q *query.CallFilter) error {
	if f.Month == "" && f.Day == "" {
		return nil
	}
	settings, err := ledger.ReadSettings(tx)
	if err != nil {
		return err
	}
	if f.Month != "" {
		month, err := ledger.ParseMonth(f.Month)
		if err != nil {
			return err
		}
		q.From, q.Until = settings.Start(month.First()), settings.Start(month.Add(1).First())
	}
	if f.Day == "" {
		return nil
	}
	day, err := ledger.ParseDay(f.Day)
	if err != nil {
		return err
	}
	start := settings.Start(day)
	if f.Month != "" && (start.Before(q.From) || !start.Before(q.Until)) {
		return fault.Field("day", "The day is not in that month. Give one or the other.")
	}
	q.From, q.Until = start, settings.Start(day.AddDate(0, 0, 1))
	return nil
}
