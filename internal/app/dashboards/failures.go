package dashboards

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
	"skillyard/internal/query"
)

const (
	// Sample is how many of the latest failed calls are read, of each of the three kinds.
	Sample = 1000
	// mostGroups is how many of the commonest causes or inputs are listed.
	mostGroups = 10
)

// Group is the calls that went wrong with one code, or on one input.
type Group struct {
	// Key is the code, or the input's hash.
	Key   string
	Calls int64
	// Code is that of the latest.
	Code string
	// Latest is nil if it is not among the sample.
	Latest *query.Call

	latestID uuid.UUID
}

// Message is what the latest call ended with, as far as the reader may see it.
func (g Group) Message() string {
	switch call := g.Latest; {
	case call == nil:
	case call.Err != nil:
		return call.Err.Message
	case len(call.Trace.Attempts) > 0:
		return call.Trace.Attempts[len(call.Trace.Attempts)-1].Message
	}
	return ""
}

// Failures is what went wrong in a dashboard's window, commonest first.
type Failures struct {
	// Causes and Inputs both divide the errors.
	Causes, Inputs     []Group
	Refusals, Mistakes []Group
	// Sampled is true if there were more errors than Sample.
	Sampled bool
}

// Failures groups the calls behind a dashboard that the actor may read.
func (s *Service) Failures(ctx context.Context, actor authz.Actor, d Dashboard) (f Failures, err error) {
	filter := query.FailureFilter{SkillID: d.listing.ID, VersionID: d.versionID, Since: d.Starts[0], Callers: s.callers(actor, d.listing), Limit: Sample}
	if draft := d.listing.Draft; draft != nil {
		filter.Except = draft.ID
	}
	for _, kind := range []struct {
		groups   *[]Group
		outcomes []gateway.Outcome
		measured map[string]int64
	}{
		{&f.Causes, query.ErrorOutcomes, d.Total.ErrorCodes},
		{&f.Refusals, []gateway.Outcome{gateway.Refused}, d.Total.RefusalCodes},
		{&f.Mistakes, []gateway.Outcome{gateway.Rejected}, d.Total.MistakeCodes},
	} {
		filter.Outcomes = kind.outcomes
		sample, err := s.history.Failures(ctx, actor, filter)
		if err != nil {
			return f, err
		}
		groups := groupBy(sample, codeOf)
		if d.AllCalls {
			groups = recount(groups, kind.measured)
		}
		*kind.groups = commonest(groups)
		if kind.groups == &f.Causes {
			f.Inputs, f.Sampled = commonest(groupBy(sample, inputOf)), len(sample) == Sample
		}
	}
	return f, s.addCalls(ctx, actor, f.Causes, f.Inputs, f.Refusals, f.Mistakes)
}

// callers lets the index pass over other teams' calls. What may be read is decided by the history.
func (s *Service) callers(actor authz.Actor, listing *catalog.Listing) authz.Scope {
	scope := authz.Scope{All: s.seesAllCalls(actor, listing)}
	for _, seat := range actor.Teams {
		scope.TeamIDs = append(scope.TeamIDs, seat.TeamID)
	}
	return scope
}

func codeOf(f query.Failure) string  { return f.Code }
func inputOf(f query.Failure) string { return f.InputHash }

// groupBy takes failures newest first, and leaves out those without a key.
func groupBy(failures []query.Failure, keyOf func(query.Failure) string) (groups []Group) {
	places := map[string]int{}
	for _, f := range failures {
		key := keyOf(f)
		if key == "" {
			continue
		}
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, Group{Key: key, Code: f.Code, latestID: f.ID})
		}
		groups[places[key]].Calls++
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(b.Calls, a.Calls) })
	return groups
}

// recount takes the counts from the measures, which hold every call and not just the sample.
func recount(sampled []Group, measured map[string]int64) (groups []Group) {
	latest := map[string]uuid.UUID{}
	for _, g := range sampled {
		latest[g.Key] = g.latestID
	}
	for code, calls := range measured {
		groups = append(groups, Group{Key: code, Code: code, Calls: calls, latestID: latest[code]})
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Key, b.Key)) })
	return groups
}

func commonest(groups []Group) []Group { return groups[:min(len(groups), mostGroups)] }

// addCalls gives each group its latest call.
func (s *Service) addCalls(ctx context.Context, actor authz.Actor, lists ...[]Group) error {
	var ids []uuid.UUID
	for _, g := range slices.Concat(lists...) {
		ids = append(ids, g.latestID)
	}
	calls, err := s.history.ByID(ctx, actor, ids)
	for _, groups := range lists {
		for i := range groups {
			groups[i].Latest = calls[groups[i].latestID]
		}
	}
	return err
}
