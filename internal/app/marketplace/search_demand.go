package marketplace

import (
	"context"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/internal/search"
)

// noteMiss counts for one of the actor's teams only, or one person could pass for several.
func (s *Service) noteMiss(actor authz.Actor, words string) {
	if topic := search.TopicOf(words); topic.Key != "" && len(actor.Teams) > 0 {
		s.notes.missed(search.Miss{Topic: topic, TeamID: actor.Teams[0].TeamID, At: s.Clock.Now()})
	}
}

// Demand lists what several teams have searched for and the catalogue still lacks, most wanted first.
func (s *Service) Demand(ctx context.Context, actor authz.Actor, page paging.Request) (none paging.Page[search.Demand], err error) {
	if s.Policy.Scope(actor, authz.ReadDemand).Empty() {
		return none, fault.New(fault.Forbidden, "Demand is shown to those who publish skills: a team's owners and maintainers, and curators.")
	}
	all, err := search.Demands(s.DB.Read(ctx), s.Clock.Now())
	if err != nil {
		return none, err
	}
	offset, err := page.Number()
	if err != nil {
		return none, err
	}
	visible := s.visibleTo(actor)
	var unmet []search.Demand
	for _, demand := range all {
		// Each topic costs a search, so those past the page are not asked about.
		if int64(len(unmet)-page.Size()) > offset {
			break
		}
		// Searching as one types leaves a trail of beginnings.
		if slices.ContainsFunc(all, func(d search.Demand) bool {
			return d.Teams >= demand.Teams && d.Words != demand.Words && strings.HasPrefix(d.Words, demand.Words)
		}) {
			continue
		}
		best, err := s.best(ctx, demand.Words, 1, func(card *Card) bool { return card.Status.Listed() && visible(card) })
		if err != nil {
			return none, err
		}
		if len(best) == 0 {
			unmet = append(unmet, demand)
		}
	}
	return paging.Slice(page, unmet)
}
