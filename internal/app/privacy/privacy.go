// Package privacy is the use cases of stored payloads: how long they are kept, erasing them, and marks on results.
package privacy

import (
	"context"
	"sync"

	"skillyard/internal/app/core"
	"skillyard/internal/db"
	"skillyard/internal/gateway"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	gateway    *gateway.Gateway
	dataFolder string
	markKey    []byte
	erasures   *db.Cache[struct{}, gateway.Erasures]
	// forgetting keeps older erasures from replacing newer ones in the gateway.
	forgetting sync.Mutex
}

// New returns the use cases, and gives the gateway the means to mark results.
func New(c *core.Core, g *gateway.Gateway, dataFolder string) (*Service, error) {
	s := &Service{Core: c, gateway: g, dataFolder: dataFolder, erasures: db.NewCache[struct{}, gateway.Erasures](c.DB, 1)}
	g.Mark = s.mark
	return s, c.DB.Pool.QueryRow(context.Background(), "SELECT key FROM mark_key").Scan(&s.markKey)
}
