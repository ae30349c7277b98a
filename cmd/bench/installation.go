package main

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"path/filepath"

	"skillyard/internal/db"
	"skillyard/internal/db/cluster"
)

// installation is a server with a database of its own, which a scenario can fill by SQL without the others carrying it.
type installation struct {
	server   *process
	admin    admin
	database *db.DB
}

// install runs an installation for as long as use does.
func (r *rig) install(ctx context.Context, o options, name string, use func(installation) error) (err error) {
	postgres, err := cluster.Start(ctx, filepath.Join(r.dir, name+"-db"), slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, postgres.Stop()) }()
	token := rand.Text() + rand.Text()
	server, err := launch(ctx, filepath.Join(r.dir, name+".log"), o.binary, "serve", "--data", filepath.Join(r.dir, name),
		"--database-url", postgres.URL(), "--admin-token", token, "--allow-egress", "127.0.0.1/32", "--listen")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.stop()) }()
	database, err := db.Open(ctx, postgres.URL())
	if err != nil {
		return err
	}
	defer database.Close()
	return use(installation{server, admin{url: server.url, token: token}, database})
}
