package db

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// Migrate applies the SQL files that the database has not seen. Servers that start together take turns.
func (d *DB) Migrate(ctx context.Context, files fs.FS) error {
	provider, err := goose.NewProvider(goose.DialectPostgres, d.sql, files)
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	// The lock is taken out here because goose makes its own table before it takes one.
	return d.Tx(ctx, func(tx Tx) error {
		if err := tx.Lock("migrate"); err != nil {
			return err
		}
		if _, err := provider.Up(ctx); err != nil {
			return fmt.Errorf("migrate the database: %w", err)
		}
		current, newest, err := provider.GetVersions(ctx)
		if err == nil && current > newest {
			return fmt.Errorf("the database is at schema %d, but this release knows only %d: run a newer release", current, newest)
		}
		return err
	})
}

// CheckSchema fails unless the database is as Migrate would leave it. It changes nothing.
func (d *DB) CheckSchema(ctx context.Context, files fs.FS) error {
	provider, err := goose.NewProvider(goose.DialectPostgres, d.sql, files)
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	var current int64
	if err := d.Read(ctx).Raw("SELECT max(version_id) FROM " + goose.DefaultTablename).Scan(&current).Error; err != nil {
		return fmt.Errorf("this is not a Skillyard database: %w", err)
	}
	sources := provider.ListSources()
	if newest := sources[len(sources)-1].Version; current != newest {
		return fmt.Errorf("the database is at schema %d, and this release needs %d: use the server's own release, and start it once first", current, newest)
	}
	return nil
}
