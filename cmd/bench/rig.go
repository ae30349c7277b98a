package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// rig is the processes that scenarios measure.
type rig struct {
	dir                     string
	upstream, proxy, server *process
	admin                   admin
}

// start may leave the rig half built; stop copes with that.
func (r *rig) start(ctx context.Context, binary string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if r.dir, err = os.MkdirTemp("", "skillyard-bench-"); err != nil {
		return err
	}
	// Under root, PostgreSQL runs as another user, who must be able to pass through.
	if err := os.Chmod(r.dir, 0o711); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s, PostgreSQL with fsync on under %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), r.dir)
	if r.upstream, err = launch(ctx, filepath.Join(r.dir, "upstream.log"), self, "upstream"); err != nil {
		return err
	}
	if r.proxy, err = launch(ctx, filepath.Join(r.dir, "proxy.log"), self, "proxy", r.upstream.url); err != nil {
		return err
	}
	token := rand.Text() + rand.Text()
	r.server, err = launch(ctx, filepath.Join(r.dir, "server.log"), binary,
		"serve", "--nested-spend-cap", "1000000", "--data", filepath.Join(r.dir, "data"), "--admin-token", token, "--allow-egress", "127.0.0.1/32", "--listen")
	if err == nil {
		r.admin = admin{url: r.server.url, token: token}
	}
	return err
}

func (r *rig) stop() error {
	return errors.Join(r.server.stop(), r.proxy.stop(), r.upstream.stop(), os.RemoveAll(r.dir))
}
