package db

import (
	"skillyard/internal/lru"
)

// Cache remembers what was read from the database until the next Change on any replica.
// Errors are not remembered, so something just made elsewhere is found at once.
type Cache[K comparable, V any] struct {
	db      *DB
	entries *lru.Cache[K, cached[V]]
}

type cached[V any] struct {
	value      V
	generation uint64
}

// NewCache returns a cache of at most size entries.
func NewCache[K comparable, V any](d *DB, size int) *Cache[K, V] {
	return &Cache[K, V]{db: d, entries: lru.New[K, cached[V]](size)}
}

// Get returns the value for key, from load if need be. Callers share the value and must not alter it.
func (c *Cache[K, V]) Get(key K, load func() (V, error)) (V, error) {
	// Read first, so that a change during the load leaves the entry stale.
	generation := c.db.Generation()
	if entry, ok := c.entries.Get(key); ok && entry.generation == generation {
		return entry.value, nil
	}
	value, err := load()
	if err == nil {
		c.entries.Set(key, cached[V]{value, generation})
	}
	return value, err
}
