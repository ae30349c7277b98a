package billing

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/ledger"
)

// Verify recomputes every account from the entries and holds. A sound ledger has no problems.
func (s *Service) Verify(ctx context.Context, actor authz.Actor) (problems []string, err error) {
	if err := s.Authorize(actor, authz.VerifyLedger, authz.Org()); err != nil {
		return nil, err
	}
	return ledger.Verify(s.DB.Read(ctx))
}
