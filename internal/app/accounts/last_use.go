package accounts

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"skillyard/internal/identity"
)

// useStep is how exact a last use is. Within it, a use costs one atomic read.
const useStep = time.Minute

// usage is one credential's part in keeping its last use.
type usage struct {
	credentialID int64
	// quietUntil is the time, in Unix nanoseconds, before which a use is not noted again.
	quietUntil atomic.Int64
}

// pendingUses are the uses that this replica has seen and not yet stored.
type pendingUses struct {
	mu   sync.Mutex
	byID map[int64]identity.Use
}

func (p *pendingUses) note(u *usage, now time.Time) {
	if now.UnixNano() >= u.quietUntil.Load() {
		u.quietUntil.Store(now.Add(useStep).UnixNano())
		p.add(identity.Use{ID: u.credentialID, At: now})
	}
}

func (p *pendingUses) add(uses ...identity.Use) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byID == nil {
		p.byID = map[int64]identity.Use{}
	}
	for _, use := range uses {
		if use.At.After(p.byID[use.ID].At) {
			p.byID[use.ID] = use
		}
	}
}

func (p *pendingUses) take() []identity.Use {
	p.mu.Lock()
	defer p.mu.Unlock()
	uses := slices.Collect(maps.Values(p.byID))
	clear(p.byID)
	return uses
}

// StoreUses writes when keys, tokens and sessions were last used on this replica.
func (s *Service) StoreUses(ctx context.Context) error {
	uses := s.uses.take()
	if len(uses) == 0 {
		return nil
	}
	err := identity.StoreUses(s.DB.Read(ctx), uses)
	if err != nil {
		s.uses.add(uses...)
	}
	return err
}
