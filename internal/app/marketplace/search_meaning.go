package marketplace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"skillyard/internal/lru"
	"skillyard/internal/mask"
	"skillyard/internal/search"
	"skillyard/internal/text"
)

const (
	// queryPatience is the longest that a search waits for the endpoint.
	queryPatience = 500 * time.Millisecond
	batchPatience = 30 * time.Second
	// endpointRest is how long the endpoint is left alone after it fails.
	endpointRest = 15 * time.Second

	embeddingBatch  = 32
	maxPassageChars = 1500
	cachedQueries   = 2000
)

// meaning is the embeddings of this replica's cards.
type meaning struct {
	vectors search.Vectors
	queries *lru.Cache[string, search.Vector]
	// Searches and batches rest apart, since a search gives up far sooner.
	searches, batches rest

	embedding sync.Mutex
	// revision is the shelf's when every card last had its vector, and embedded the cards that have one or were refused one.
	revision int64
	embedded map[int64]*Card
}

func newMeaning() *meaning {
	return &meaning{queries: lru.New[string, search.Vector](cachedQueries), embedded: map[int64]*Card{}}
}

type rest struct{ until atomic.Int64 }

func (r *rest) begin(now time.Time)     { r.until.Store(now.Add(endpointRest).UnixNano()) }
func (r *rest) over(now time.Time) bool { return now.UnixNano() >= r.until.Load() }

// vectorOf is nil if there is no endpoint, or it is down or slow.
func (s *Service) vectorOf(ctx context.Context, words string) search.Vector {
	if s.config.Embedder == nil || words == "" {
		return nil
	}
	if vector, ok := s.meaning.queries.Get(words); ok || !s.meaning.searches.over(s.Clock.Now()) {
		return vector
	}
	asking, cancel := context.WithTimeout(ctx, queryPatience)
	defer cancel()
	vectors, err := s.config.Embedder.Embed(asking, []string{text.Clip(mask.Text(words), maxPassageChars)})
	if err != nil {
		if ctx.Err() == nil && !errors.Is(err, search.ErrRefused) {
			s.meaning.searches.begin(s.Clock.Now())
			s.Log.Warn("search goes by words alone for a while", "error", err)
		}
		return nil
	}
	s.meaning.queries.Set(words, vectors[0])
	return vectors[0]
}

// hits is the one ranker: words, what was learned, and meaning if there is a vector. Call it inside shelf.read.
func (s *Service) hits(words string, vector search.Vector, keep func(skillID int64) bool) []search.Hit {
	matches := s.shelf.index.Match(words, keep)
	if vector == nil {
		return matches
	}
	return search.Fuse(matches, s.meaning.vectors.Nearest(vector, s.config.Embedder.Floor, func(id int64) bool {
		return s.shelf.cards[id] != nil && keep(id)
	}))
}

// Embed gives each new version its vector: from the database if a replica has stored it, and else from the endpoint.
func (s *Service) Embed(ctx context.Context) error {
	if s.config.Embedder == nil {
		return nil
	}
	m := s.meaning
	m.embedding.Lock()
	defer m.embedding.Unlock()
	var waiting []*Card
	var revision int64
	err := s.shelf.read(ctx, func(cards map[int64]*Card) {
		if revision = s.shelf.revision; revision == m.revision || !m.batches.over(s.Clock.Now()) {
			revision = m.revision
			return
		}
		for id, card := range cards {
			if m.embedded[id] != card {
				waiting = append(waiting, card)
			}
		}
	})
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(waiting, embeddingBatch) {
		if err := s.embedBatch(ctx, batch); err != nil {
			return err
		}
	}
	if !m.batches.over(s.Clock.Now()) {
		return nil
	}
	m.revision = revision
	return nil
}

func (s *Service) embedBatch(ctx context.Context, cards []*Card) error {
	m, embedder := s.meaning, s.config.Embedder
	passages := mapped(cards, passageOf)
	vectors, err := embedder.Stored(s.DB.Read(ctx), passages)
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(passages, func(p search.Passage) bool { return vectors[p.SkillID] != nil })
	// While the endpoint rests, the later batches still get what is stored.
	if len(missing) > 0 && m.batches.over(s.Clock.Now()) {
		asking, cancel := context.WithTimeout(ctx, batchPatience)
		defer cancel()
		fresh, err := embedder.EmbedAndStore(asking, s.DB, missing)
		if err != nil {
			m.batches.begin(s.Clock.Now())
			s.Log.Warn("new versions are found by their words alone for a while", "error", err)
			fresh = nil
		}
		for i, vector := range fresh {
			vectors[missing[i].SkillID] = vector
		}
	}
	for _, card := range cards {
		vector, answered := vectors[card.ID]
		if !answered {
			continue
		}
		if vector == nil {
			s.Log.Warn("the embeddings endpoint refused a skill's text, so it is found by its words alone", "skill", card.Name)
		}
		m.vectors.Put(card.ID, vector)
		m.embedded[card.ID] = card
	}
	return nil
}

func passageOf(card *Card) search.Passage {
	parts := slices.Concat([]string{card.Name, card.Title, card.Description, card.Category}, card.Tags)
	whole := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
	return search.Passage{SkillID: card.ID, Version: card.Version, Text: text.Clip(whole, maxPassageChars)}
}
