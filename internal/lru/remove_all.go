package lru

// RemoveAll drops every entry that is stale. It holds the cache's lock throughout, so it is for rare use.
func (c *Cache[K, V]) RemoveAll(stale func(K, V) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range c.entries.Keys() {
		if value, _ := c.entries.Peek(key); stale(key, value) {
			c.entries.Remove(key)
		}
	}
}
