// Package privacy is the use cases of stored payloads: how long they are kept, erasing them, and marks on results.
package privacy

import (
	"context"
	"sync"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/db"
	"skillyard/internal/gateway"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	// EndOpenCalls ends the pending calls made for some end users until that time. It is set before the first erasure.
	EndOpenCalls func(ctx context.Context, hashes []db.Bytes, until time.Time) error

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
