package history

import (
	"context"

	"github.com/google/uuid"

	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// Failures lists the latest calls that went wrong, among those that the actor may read.
func (s *Service) Failures(ctx context.Context, actor authz.Actor, filter query.FailureFilter) ([]query.Failure, error) {
	return query.Failures(s.DB.Read(ctx), s.scope(actor), filter)
}

// ByID gives those of the calls that the actor may read, as the actor may see them.
func (s *Service) ByID(ctx context.Context, actor authz.Actor, ids []uuid.UUID) (map[uuid.UUID]*query.Call, error) {
	tx := s.DB.Read(ctx)
	found, err := query.CallsByID(tx, s.scope(actor), ids)
	if err != nil {
		return nil, err
	}
	byID := make(map[uuid.UUID]*query.Call, len(found))
	for i := range found {
		byID[found[i].ID] = &found[i]
	}
	return byID, s.redact(tx, actor, found)
}
