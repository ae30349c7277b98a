package gateway

import (
	"crypto/rand"
	"encoding/binary"
	"time"

	"github.com/google/uuid"
)

// NewCallID returns a version 7 UUID for a call begun at t, so that ids sort by the injected clock.
func NewCallID(t time.Time) uuid.UUID {
	var id uuid.UUID
	const version, variant = 0x7000, 0x80
	fractionOfMilli := uint64(t.Nanosecond()%1e6) << 12 / 1e6
	binary.BigEndian.PutUint64(id[:8], uint64(t.UnixMilli())<<16|version|fractionOfMilli)
	_, _ = rand.Read(id[8:])
	id[8] = id[8]&0x3f | variant
	return id
}
