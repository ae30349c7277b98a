package billing

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/ledger"
)

// Balance returns where a team stands now.
func (s *Service) Balance(ctx context.Context, actor authz.Actor, slug string) (ledger.Balance, error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return ledger.Balance{}, err
	}
	return ledger.BalanceOf(s.DB.Read(ctx), team.ID)
}
