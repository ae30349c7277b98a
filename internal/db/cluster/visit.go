package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
)

// errInUse starts the error of a data folder that a running server holds.
var errInUse = errors.New("another Skillyard server is using")

// ErrNone is in the error of a data folder that has no cluster.
var ErrNone = errors.New("holds no database")

// Visit reaches a cluster that exists, whether or not a server is running it. Stop leaves a server's cluster running.
func Visit(ctx context.Context, dataDir string, log *slog.Logger) (*Cluster, error) {
	dir, err := filepath.Abs(dataDir)
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, log: log}
	if _, err := os.Stat(filepath.Join(c.homePath(), "data")); errors.Is(err, os.ErrPermission) {
		return nil, fmt.Errorf("%w; run this as the user that the server runs as", err)
	} else if err != nil {
		return nil, fmt.Errorf("%s %w; give the server's own --data or --database-url", dir, ErrNone)
	}
	if started, err := Start(ctx, dir, log); !errors.Is(err, errInUse) {
		return started, err
	}
	if c.home, err = os.OpenRoot(c.homePath()); err != nil {
		return nil, fmt.Errorf("open the database's folder: %w", err)
	}
	c.releases, c.stop = append(c.releases, c.home.Close), c.release
	socketDir, err := c.socketDir()
	if err != nil {
		return nil, errors.Join(err, c.release())
	}
	c.url = socketURL(socketDir)
	return c, nil
}
