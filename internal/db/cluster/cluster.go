// Package cluster runs a private PostgreSQL from the system's binaries. It has no TCP port,
// only a socket in a folder that no other user can enter.
//
// Under the data folder:
//
//	server.lock     held by the one server that uses the folder
//	postgres.log    what PostgreSQL prints
//	postgres/       the home folder, owned by the user that PostgreSQL runs as; holds the socket
//	postgres/data   the cluster
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

const (
	watchInterval = 200 * time.Millisecond
	retryInterval = 2 * time.Second
)

// Cluster is a running PostgreSQL, which is started again if it dies.
type Cluster struct {
	dir       string
	home      *os.Root
	owner     *syscall.Credential // nil when PostgreSQL runs as ourselves
	throwaway bool
	log       *slog.Logger
	url       string

	releases []func() error
	stop     func() error
}

// Start makes, starts or adopts the cluster under dataDir, and returns once it takes queries.
// ctx bounds only the start: the cluster runs until Stop.
func Start(ctx context.Context, dataDir string, log *slog.Logger) (*Cluster, error) {
	return start(ctx, &Cluster{dir: dataDir, log: log})
}

// StartThrowaway is Start for data that need not survive a crash: nothing is flushed to disk.
func StartThrowaway(ctx context.Context, dataDir string, log *slog.Logger) (*Cluster, error) {
	return start(ctx, &Cluster{dir: dataDir, log: log, throwaway: true})
}

// URL is the database's address for as long as this process lives.
func (c *Cluster) URL() string { return c.url }

// Stop shuts PostgreSQL down cleanly and frees the data folder. Later calls do nothing more.
func (c *Cluster) Stop() error { return c.stop() }

func start(ctx context.Context, c *Cluster) (*Cluster, error) {
	if err := c.claimFolder(); err != nil {
		return nil, errors.Join(err, c.release())
	}
	adopted := c.alive()
	if err := c.ensureRunning(ctx); err != nil {
		return nil, errors.Join(err, c.shutDown(), c.release())
	}
	c.log.Info("private PostgreSQL is ready", "folder", c.homePath(), "adopted", adopted)

	watching, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var watcher sync.WaitGroup
	watcher.Go(func() { c.watch(watching) })
	c.stop = sync.OnceValue(func() error {
		cancel()
		watcher.Wait()
		return errors.Join(c.shutDown(), c.release())
	})
	return c, nil
}

func (c *Cluster) watch(ctx context.Context) {
	for pause(ctx, watchInterval) {
		if c.alive() {
			continue
		}
		c.log.Warn("private PostgreSQL died; starting it again", "log", c.logPath())
		if err := c.ensureRunning(ctx); err != nil && ctx.Err() == nil {
			c.log.Error("private PostgreSQL did not start", "error", err)
			pause(ctx, retryInterval)
		}
	}
}

func (c *Cluster) claimFolder() (err error) {
	if c.dir, err = filepath.Abs(c.dir); err != nil {
		return fmt.Errorf("find the data folder: %w", err)
	}
	if err := os.MkdirAll(c.homePath(), 0o700); err != nil {
		return fmt.Errorf("make the data folder (choose another with --data): %w", err)
	}
	lock, err := os.OpenFile(filepath.Join(c.dir, "server.lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return fmt.Errorf("lock the data folder (choose another with --data): %w", err)
	}
	c.releases = append(c.releases, func() error { return unlock(lock) })
	if err := tryLock(lock); errors.Is(err, syscall.EWOULDBLOCK) {
		return fmt.Errorf("%w %s: stop it, or give this one its own --data", errInUse, c.dir)
	} else if err != nil {
		return fmt.Errorf("lock %s: %w", c.dir, err)
	}
	if c.owner, err = handOver(c.homePath()); err != nil {
		return err
	}
	if c.home, err = os.OpenRoot(c.homePath()); err != nil {
		return fmt.Errorf("open the database's folder: %w", err)
	}
	c.releases = append(c.releases, c.home.Close)
	socketDir, err := c.socketDir()
	c.url = socketURL(socketDir)
	return err
}

func (c *Cluster) release() (err error) {
	for _, release := range c.releases {
		err = errors.Join(err, release())
	}
	return err
}

func (c *Cluster) homePath() string { return filepath.Join(c.dir, "postgres") }
func (c *Cluster) logPath() string  { return filepath.Join(c.dir, "postgres.log") }

// pause waits for d, and reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
