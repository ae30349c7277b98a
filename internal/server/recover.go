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

// WithDatabase runs fn on an installation's database and its address, beside its servers or while they are stopped. It migrates nothing.
func WithDatabase(ctx context.Context, dataDir, url string, log *slog.Logger, fn func(database *db.DB, url string) error) (err error) {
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
	return fn(database, url)
}

// WithAccounts is WithDatabase for the use cases of accounts.
func WithAccounts(ctx context.Context, dataDir, url string, log *slog.Logger, fn func(*accounts.Service) error) error {
	return WithDatabase(ctx, dataDir, url, log, func(database *db.DB, _ string) error {
		if err := database.CheckSchema(ctx, migrations.Files); err != nil {
			return err
		}
		policy, err := authz.Load()
		if err != nil {
			return err
		}
		return fn(accounts.New(&core.Core{DB: database, Clock: clock.System{}, Policy: policy, Log: log}))
	})
}
