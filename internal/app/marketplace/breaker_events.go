package marketplace

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// BreakerEvents lists the changes of stage of a skill's breakers, newest first.
func (s *Service) BreakerEvents(ctx context.Context, actor authz.Actor, name string, page paging.Request) (paging.Page[query.BreakerEvent], error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.ReadCatalog, name)
	if err != nil {
		return paging.Page[query.BreakerEvent]{}, err
	}
	return query.BreakerEvents(tx, listing.ID, page)
}
