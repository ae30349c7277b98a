package server

import (
	"context"
	"errors"
	"log/slog"

	"skillyard/internal/app/accounts"
	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/db/cluster"
	"skillyard/migrations"
)

// WithAccounts runs fn on an installation's database, beside its servers or while they are stopped. It migrates nothing.
func WithAccounts(ctx context.Context, dataDir, url string, log *slog.Logger, fn func(*accounts.Service) error) (err error) {
	if url == "" {
		private, failure := cluster.Visit(ctx, dataDir, log)
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, private.Stop()) }()
		url = private.URL()
	}
	database, err := db.Open(ctx, url)
	if err != nil {
		return err
	}
	defer database.Close()
	if err := database.CheckSchema(ctx, migrations.Files); err != nil {
		return err
	}
	policy, err := authz.Load()
	if err != nil {
		return err
	}
	return fn(accounts.New(&core.Core{DB: database, Clock: clock.System{}, Policy: policy, Log: log}))
}
