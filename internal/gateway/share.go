package gateway

import (
	"sync"
	"time"

	"skillyard/internal/limits"
	"skillyard/internal/manifest"
)

// sharing is where this replica stands in its exchanges with the others.
type sharing struct {
	mu sync.Mutex
	// buckets and turns are those that have changed here since the last exchange.
	buckets sync.Map // of *bucket, by limits.BucketKey
	turns   sync.Map // of *circuit, by Content
	toldAt  int64
	seen    time.Time
}

// Exchange stores a replica's news, and returns what has changed after seen, with the next value for seen.
type Exchange func(told limits.News, seen time.Time) (heard limits.News, latest time.Time, err error)

// Share reconciles rate limits and breakers with the other replicas.
func (g *Gateway) Share(exchange Exchange) error {
	s := &g.sharing
	s.mu.Lock()
	defer s.mu.Unlock()
	now := g.clock.Now().UnixMicro()
	told := limits.News{Since: min(s.toldAt, now)}
	s.toldAt = now
	buckets, circuits := takeAll[limits.BucketKey, bucket](&s.buckets), takeAll[Content, circuit](&s.turns)
	for key, b := range buckets {
		told.Buckets = append(told.Buckets, b.tell(key))
	}
	for content, c := range circuits {
		told.Turns = append(told.Turns, c.tell(content))
	}
	heard, latest, err := exchange(told, s.seen)
	if err != nil {
		// They are told again as they then stand. What was spent is not, since it may have been stored.
		for key, b := range buckets {
			s.buckets.Store(key, b)
		}
		for content, c := range circuits {
			s.turns.Store(content, c)
		}
		// The database that comes back may be another, with another clock.
		s.seen = time.Time{}
		return err
	}
	s.seen = latest
	for _, b := range heard.Buckets {
		g.bucketOf(b.BucketKey).hear(b.FullAt)
	}
	for _, turn := range heard.Turns {
		loadOrMake(&g.breakers, Content{turn.VersionID, turn.Digest}, func() *circuit {
			return newCircuit(manifest.Breaker{ResetSec: turn.ResetSec})
		}).hear(turn)
	}
	return nil
}

func takeAll[K comparable, V any](m *sync.Map) map[K]*V {
	taken := map[K]*V{}
	for key, value := range m.Range {
		m.Delete(key)
		taken[key.(K)] = value.(*V)
	}
	return taken
}

func (b *circuit) tell(content Content) limits.Turn {
	b.mu.Lock()
	defer b.mu.Unlock()
	return limits.Turn{
		VersionID: content.VersionID, Digest: content.Digest, Open: b.stage == Open || b.stage == HalfOpen,
		At: b.turnedAt, FailingSince: b.failingSince, ResetSec: b.ResetSec,
	}
}

// hear follows another replica's turn. That replica has recorded the event.
func (b *circuit) hear(turn limits.Turn) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if turn.At <= b.turnedAt {
		return
	}
	b.turnedAt = turn.At
	switch {
	case !turn.Open:
		b.stage = Closed
	case b.wellAt > turn.FailingSince:
		// The skill worked here while it failed there. One replica's bad network must not stop them all.
		return
	default:
		b.stage = Open
	}
	b.beginEra(time.UnixMicro(turn.At))
	b.told, b.failingSince = b.stage, turn.FailingSince
}
