//go:build chaos

package replicas

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
)

// A fault's cause returns once the trouble is over, and the product is free to recover.
type fault struct {
	name  string
	cause func(*chaos)
}

var faults = []fault{
	{"kill a server", func(c *chaos) { c.kill(1) }},
	{"kill two or three servers", func(c *chaos) { c.kill(2 + c.random.IntN(2)) }},
	{"freeze a server", (*chaos).freeze},
	{"restart PostgreSQL", func(c *chaos) { c.stopDatabase(syscall.SIGINT) }},
	{"crash PostgreSQL", func(c *chaos) { c.stopDatabase(syscall.SIGQUIT) }},
	{"hang the network to PostgreSQL", (*chaos).hang},
	{"cut connections half way through a commit", func(c *chaos) { c.cut(dbtest.HalfSent) }},
	{"cut connections as a commit is sent", func(c *chaos) { c.cut(dbtest.Sent) }},
	{"cut connections before a commit's reply", func(c *chaos) { c.cut(dbtest.Committed) }},
	{"fill the data disk", (*chaos).fillDisk},
}

// deal shuffles the faults as a deck, so that a short run has one of each.
func (c *chaos) deal(n int) (dealt []fault) {
	for len(dealt) < n {
		deck := slices.Clone(faults)
		c.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		dealt = append(dealt, deck...)
	}
	return dealt[:n]
}

func (c *chaos) kill(n int) {
	victims := c.random.Perm(len(c.replicas))[:n]
	for _, i := range victims {
		require.ErrorContains(c.t, c.replicas[i].Signal(syscall.SIGKILL), "killed")
	}
	for _, i := range victims {
		c.start(i)
	}
}

// freeze may catch a server with the accounts locked.
func (c *chaos) freeze() {
	victim := c.replicas[c.random.IntN(len(c.replicas))].Cmd.Process
	require.NoError(c.t, victim.Signal(syscall.SIGSTOP))
	time.Sleep(time.Duration(1+c.random.IntN(7)) * time.Second)
	require.NoError(c.t, victim.Signal(syscall.SIGCONT))
}

func (c *chaos) hang() {
	defer c.relay.Hang()()
	time.Sleep(time.Duration(4+c.random.IntN(3)) * time.Second)
}

// cut sometimes outlasts a server's tries to send a commit again.
func (c *chaos) cut(when dbtest.Cut) {
	eventually(c.t, "commits are cut", c.relay.CutCommits(when, int64(1+c.random.IntN(20))))
}

// stopDatabase leaves the start to the cluster's own watcher. After SIGQUIT, PostgreSQL replays its log.
func (c *chaos) stopDatabase(signal syscall.Signal) {
	content, err := os.ReadFile(filepath.Join(*smallDisk, "postgres", "data", "postmaster.pid"))
	require.NoError(c.t, err)
	var pid int
	_, err = fmt.Sscan(string(content), &pid)
	require.NoError(c.t, err)
	require.Greater(c.t, pid, os.Getpid())
	require.NoError(c.t, syscall.Kill(pid, signal))
	eventually(c.t, "PostgreSQL stops", func() bool { return syscall.Kill(pid, 0) != nil })
}

func (c *chaos) fillDisk() {
	var disk syscall.Statfs_t
	require.NoError(c.t, syscall.Statfs(*smallDisk, &disk))
	require.EqualValues(c.t, diskSize, disk.Blocks*uint64(disk.Bsize), "only the test's own small disk may be filled")
	filler, err := os.Create(filepath.Join(*smallDisk, "filler"))
	require.NoError(c.t, err)
	defer func() { require.NoError(c.t, errors.Join(filler.Close(), os.Remove(filler.Name()))) }()

	block, refused, endLog := make([]byte, 1<<20), c.load.unavailable.Load(), c.random.IntN(2) == 0
	eventually(c.t, "the full disk stops calls", func() bool {
		for err = nil; err == nil; {
			_, err = filler.Write(block)
		}
		require.ErrorIs(c.t, err, syscall.ENOSPC)
		if endLog {
			// A table that cannot grow is an error, but a log that cannot is a crash.
			_ = c.administer("SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()")
		}
		return c.load.unavailable.Load() > refused && (!endLog || c.administer("SELECT 1") != nil)
	})
	time.Sleep(time.Duration(1+c.random.IntN(3)) * time.Second)
}

// connected runs fn on a connection that goes past the relay.
func (c *chaos) connected(fn func(context.Context, *pgx.Conn) error) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, c.database.URL())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return fn(ctx, conn)
}

func (c *chaos) administer(statement string) error {
	return c.connected(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, statement)
		return err
	})
}

func (c *chaos) count(rows string) (n int) {
	require.NoError(c.t, c.connected(func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, "SELECT count(*) FROM "+rows).Scan(&n)
	}))
	return n
}
