// Package lru is the one bounded cache: safe for concurrent use, and limited in entries or in bytes.
package lru

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache drops what was used longest ago once it is past its limit.
type Cache[K comparable, V any] struct {
	mu            sync.Mutex
	entries       *simplelru.LRU[K, V]
	weigh         func(K, V) int
	weight, limit int
}

// New returns a cache of at most size entries.
func New[K comparable, V any](size int) *Cache[K, V] {
	return Weighed(size, func(K, V) int { return 1 })
}

// Weighed returns a cache whose entries weigh at most limit together.
func Weighed[K comparable, V any](limit int, weigh func(K, V) int) *Cache[K, V] {
	c := &Cache[K, V]{weigh: weigh, limit: limit}
	// It fails only for a size that is not positive.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(key K, value V) { c.weight -= weigh(key, value) })
	return c
}

// Get returns the value for key, if there is one.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Get(key)
}

// Set adds or replaces a value.
func (c *Cache[K, V]) Set(key K, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.set(key, value)
}

// GetOrMake returns the value for key, made by fresh if there is none. fresh must be quick.
func (c *Cache[K, V]) GetOrMake(key K, fresh func() V) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.entries.Get(key)
	if !ok {
		value = fresh()
		c.set(key, value)
	}
	return value
}

// RemoveIf drops the value for key if it is stale.
func (c *Cache[K, V]) RemoveIf(key K, stale func(V) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value, ok := c.entries.Peek(key); ok && stale(value) {
		c.entries.Remove(key)
	}
}

func (c *Cache[K, V]) set(key K, value V) {
	c.entries.Remove(key)
	c.entries.Add(key, value)
	for c.weight += c.weigh(key, value); c.weight > c.limit; {
		c.entries.RemoveOldest()
	}
}
