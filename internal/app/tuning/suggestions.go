package tuning

import (
	"context"
	"slices"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/health"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
	"skillyard/internal/search"
)

// Kind is what a suggestion is about. A skill has at most one of each.
type Kind string

// The kinds.
const (
	Timeout   Kind = "timeout"
	Words     Kind = "words"
	Parameter Kind = "parameter"
)

// Suggestion is a change that the evidence speaks for.
type Suggestion struct {
	Kind            Kind
	Title, Evidence string
	// Parameter is the one that Value is about, if any.
	Parameter string
	// Value is the new timeout in milliseconds, or the sentence to add to a description.
	Value string
	// Drafted is true if the skill's draft already has the sentence.
	Drafted bool
}

// Suggestions weighs the evidence about a skill's current version.
func (s *Service) Suggestions(ctx context.Context, actor authz.Actor, name string) ([]Suggestion, error) {
	listing, err := s.SkillFor(s.DB.Read(ctx), actor, authz.Release, name)
	if err != nil {
		return nil, err
	}
	return s.suggest(ctx, listing)
}

func (s *Service) suggest(ctx context.Context, listing *catalog.Listing) ([]Suggestion, error) {
	tx, current, since := s.DB.Read(ctx), listing.Current(), health.SevenDays.Since(s.Clock.Now())
	// Of every version, since an override holds for them all.
	rows, err := health.Rows(tx, health.SevenDays.Grain, since, listing.ID)
	if err != nil {
		return nil, err
	}
	lesson, err := search.LessonOf(tx, listing.ID)
	if err != nil {
		return nil, err
	}
	mistakes, err := query.InputMistakes(tx, listing.ID, current.ID, since)
	if err != nil {
		return nil, err
	}
	m := current.Manifest
	found := slices.Concat(suggestTimeout(m, health.Sum(rows)), suggestWords(m, lesson), suggestParameter(m, mistakes))
	for i := range found {
		found[i].Drafted = listing.Draft != nil && found[i].isIn(listing.Draft.Manifest)
	}
	return found, nil
}

// Apply takes up a suggestion: a timeout becomes an override, and a sentence goes into the skill's draft.
// seen, unless it is empty, is the Value that the actor was shown.
func (s *Service) Apply(ctx context.Context, actor authz.Actor, name string, kind Kind, seen string) (Suggestion, error) {
	listing, err := s.SkillFor(s.DB.Read(ctx), actor, authz.Release, name)
	if err != nil {
		return Suggestion{}, err
	}
	found, err := s.suggest(ctx, listing)
	if err != nil {
		return Suggestion{}, err
	}
	at := slices.IndexFunc(found, func(one Suggestion) bool { return one.Kind == kind && (seen == "" || seen == one.Value) })
	if at < 0 {
		return Suggestion{}, fault.New(fault.Conflict, "The evidence does not speak for that change now. Look at the suggestions again.")
	}
	chosen := found[at]
	switch {
	case kind == Timeout:
		err = s.Override(ctx, actor, name, manifest.Overrides{manifest.TimeoutSetting: chosen.Value}, chosen.Evidence)
	case !chosen.Drafted:
		chosen.Drafted, err = true, s.draft(ctx, actor, listing, chosen)
	}
	return chosen, err
}
