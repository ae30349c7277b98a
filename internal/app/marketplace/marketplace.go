// Package marketplace is the use cases of finding, reading about and subscribing to skills.
package marketplace

import (
	"context"
	"sync"

	"skillyard/internal/app/core"
	"skillyard/internal/health"
	"skillyard/internal/search"
)

// Config is what search needs from the rest of the server.
type Config struct {
	Pulses func(context.Context) *health.Pulses
	// Embedder is nil unless an embeddings endpoint is set.
	Embedder *search.Embedder
}

// Service holds the use cases.
type Service struct {
	*core.Core
	shelf   *shelf
	notes   *notebook
	config  Config
	meaning *meaning

	// learning guards lessonRevision, the last that the index has been taught.
	learning       sync.Mutex
	lessonRevision int64
}

// New returns the use cases.
func New(c *core.Core, config Config) *Service {
	return &Service{Core: c, shelf: newShelf(c.DB), notes: newNotebook(), config: config, meaning: newMeaning()}
}
