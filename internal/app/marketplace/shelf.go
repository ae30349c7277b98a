package marketplace

import (
	"context"
	"sync"

	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/query"
	"skillyard/internal/search"
)

const shelfBatch = 2000

// shelf is this replica's copy of the catalogue's cards and its search index.
type shelf struct {
	db    *db.DB
	index *search.Index

	mu         sync.RWMutex
	cards      map[int64]*Card
	rows       []row // by skill id
	labels     labels
	revision   int64
	generation uint64

	sensitiveMu sync.Mutex
	sensitive   []int64
}

func newShelf(database *db.DB) *shelf {
	return &shelf{db: database, index: search.NewIndex(), cards: map[int64]*Card{}, labels: newLabels()}
}

// read runs fn on cards that reflect every change that this replica knows of.
func (s *shelf) read(ctx context.Context, fn func(cards map[int64]*Card)) error {
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	fn(s.cards)
	return nil
}

func (s *shelf) catchUp(ctx context.Context) error {
	// Offset by one, so that the zero value has seen nothing.
	generation := s.db.Generation() + 1
	s.mu.RLock()
	fresh := s.generation >= generation
	s.mu.RUnlock()
	if fresh {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.generation < generation {
		changed, err := query.SkillsChangedSince(s.db.Read(ctx), s.revision, shelfBatch)
		if err != nil {
			return err
		}
		for _, skill := range changed {
			s.revision = skill.Revision
			if skill.Status == "" {
				s.remove(skill.ID)
				s.index.Remove(skill.ID)
				continue
			}
			s.put(cardOf(skill))
			document := search.DocumentOf(skill.ID, skill.Manifest)
			s.index.Put(document)
			if document.Sensitive {
				s.noteSensitive(skill.ID)
			}
		}
		if len(changed) < shelfBatch {
			s.generation = generation
		}
	}
	return nil
}

func cardOf(skill query.CurrentSkill) *Card {
	m := skill.Manifest
	return &Card{
		ID: skill.ID, Name: m.Name, Title: m.Title, Version: m.Version, Description: m.Description, Category: m.Category,
		Status: catalog.StatusOf(skill.Curation, skill.Status), Audience: skill.Audience, Disabled: skill.Disabled, Tags: m.Tags, Kind: m.Kind, Price: m.Price, TeamID: skill.TeamID, Team: skill.Team, TeamName: skill.TeamName, UpdatedAt: skill.UpdatedAt,
		Rating: RatingOf(skill.RatingCount, skill.RatingSum), Badges: skill.Badges,
	}
}

// takeSensitive returns the confidential and restricted skills that have changed since it was last asked.
func (s *shelf) takeSensitive() []int64 {
	s.sensitiveMu.Lock()
	defer s.sensitiveMu.Unlock()
	taken := s.sensitive
	s.sensitive = nil
	return taken
}

func (s *shelf) noteSensitive(skillIDs ...int64) {
	s.sensitiveMu.Lock()
	defer s.sensitiveMu.Unlock()
	s.sensitive = append(s.sensitive, skillIDs...)
}
