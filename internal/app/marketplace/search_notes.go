package marketplace

import (
	"context"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/lru"
)

const rememberedAgents = 10_000

// notebook holds what agents have searched for lately.
type notebook struct {
	searches *lru.Cache[int64, agentSearch]
}

type agentSearch struct {
	words    string
	skillIDs []int64
	at       time.Time
}

func newNotebook() *notebook { return &notebook{lru.New[int64, agentSearch](rememberedAgents)} }

// NoteSearch remembers what an actor searched for and was shown, if anything. It makes no query.
func (s *Service) NoteSearch(_ context.Context, actor authz.Actor, words string, skillIDs []int64) {
	if actor.AgentID != 0 {
		s.notes.searches.Set(actor.AgentID, agentSearch{words, skillIDs, s.Clock.Now()})
	}
}
