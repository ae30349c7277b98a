package invoking

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/money"
)

// Quote is what a call would cost one team. Team is its slug, or empty for an administrator who
// calls as the skill's own team.
type Quote struct {
	Team, TeamName string
	Price          money.Price
}

// Quotes lists the teams as which the actor could call a version, by the checks that a call goes through.
func (s *Service) Quotes(ctx context.Context, actor authz.Actor, skill, version string) (quotes []Quote, err error) {
	ask := func(quote Quote) error {
		_, target, err := s.Preview(ctx, actor, quote.Team, skill, version)
		if err == nil {
			quote.Price = target.Price
			quotes = append(quotes, quote)
		} else if fault.From(err).Code == fault.Internal {
			return err
		}
		return nil
	}
	for _, seat := range actor.Teams {
		if err := ask(Quote{Team: seat.Slug, TeamName: seat.Name}); err != nil {
			return nil, err
		}
	}
	if len(quotes) == 0 {
		err = ask(Quote{})
	}
	return quotes, err
}
