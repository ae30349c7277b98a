package dbtest

import (
	"bytes"
	"fmt"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// Cut is a moment at which a Relay breaks a connection that is settling calls.
type Cut int

// The moments, in the order that a commit goes through them.
const (
	// HalfSent passes on half of the writes, so nothing is committed.
	HalfSent Cut = iota
	// Sent passes on all of them, so the commit races with whatever the client does next.
	Sent
	// Committed drops the reply that says so.
	Committed
)

// Relay is the network between a server and its database, and can be made to fail.
type Relay struct {
	// URL is the database's address by way of the relay.
	URL string

	network, address string
	// flowing is locked while the relay hangs.
	flowing  sync.RWMutex
	refusing atomic.Bool
	open     sync.Map // keyed by *link
	cuts     [Committed + 1]atomic.Int64
}

type link struct {
	client, database net.Conn
	// settles is true of the meter's connection, and locked once its transaction has begun.
	settles, locked atomic.Bool
}

func (l *link) close() { _, _ = l.client.Close(), l.database.Close() }

// NewRelay relays to the database at address until the test ends.
func NewRelay(t testing.TB, address string) *Relay {
	t.Helper()
	config, err := pgconn.ParseConfig(address)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &Relay{URL: fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", url.User(config.User), listener.Addr(), config.Database)}
	r.network, r.address = pgconn.NetworkAddress(config.Host, config.Port)
	t.Cleanup(func() { _ = listener.Close(); r.Refuse() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.serve(client)
		}
	}()
	return r
}

// Hang passes nothing on, and closes nothing, until resume is called.
func (r *Relay) Hang() (resume func()) {
	r.flowing.Lock()
	return sync.OnceFunc(r.flowing.Unlock)
}

// Refuse closes every connection, and each new one until resume is called.
func (r *Relay) Refuse() (resume func()) {
	r.refusing.Store(true)
	for l := range r.open.Range {
		l.(*link).close()
	}
	return func() { r.refusing.Store(false) }
}

// CutCommits breaks the meter's next n commits. done reports whether all have been.
func (r *Relay) CutCommits(when Cut, n int64) (done func() bool) {
	r.cuts[when].Store(n)
	return func() bool { return r.cuts[when].Load() <= 0 }
}

func (r *Relay) cutsAt(when Cut) bool { return r.cuts[when].Add(-1) >= 0 }

func (r *Relay) serve(client net.Conn) {
	database, err := net.Dial(r.network, r.address)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, database: database}
	r.open.Store(l, nil)
	defer r.open.Delete(l)
	defer l.close()
	if r.refusing.Load() {
		return
	}
	go func() {
		defer l.close()
		r.pass(database, client, func(reply []byte) ([]byte, bool) {
			if bytes.Contains(reply, []byte("BEGIN\x00")) {
				l.locked.Store(l.settles.Load())
			}
			if l.settles.Load() && bytes.Contains(reply, []byte("COMMIT\x00")) && r.cutsAt(Committed) {
				return nil, true
			}
			return reply, false
		})
	}()
	r.pass(client, database, func(request []byte) ([]byte, bool) {
		if bytes.Contains(request, []byte("SET idle_in_transaction_session_timeout")) {
			l.settles.Store(true)
		}
		// A statement's first use is prepared in a round trip of its own, which starts with a Parse message.
		switch writes := request[0] != 'P' && l.locked.Swap(false); {
		case writes && r.cutsAt(HalfSent):
			return request[:len(request)/2], true
		case writes && r.cutsAt(Sent):
			return request, true
		}
		return request, false
	})
}

// pass copies what filter lets through, until it says to cut.
func (r *Relay) pass(from, to net.Conn, filter func([]byte) (kept []byte, cut bool)) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		r.flowing.RLock()
		kept, cut := filter(buffer[:n])
		r.flowing.RUnlock()
		if _, err := to.Write(kept); err != nil || cut {
			return
		}
	}
}
