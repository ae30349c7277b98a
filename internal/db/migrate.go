package db

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// ErrNotOurs is the error for a database whose Schema is 0.
var ErrNotOurs = errors.New("this is not a Skillyard database: no server has started on it")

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

// Schema returns the number of the database's last migration, and that of the last of the files. It changes nothing.
func (d *DB) Schema(ctx context.Context, files fs.FS) (current, newest int64, err error) {
	provider, err := goose.NewProvider(goose.DialectPostgres, d.sql, files)
	if err != nil {
		return 0, 0, fmt.Errorf("read the migrations: %w", err)
	}
	sources := provider.ListSources()
	newest = sources[len(sources)-1].Version
	// Other programs have goose's table too.
	var ours bool
	err = d.Pool.QueryRow(ctx, "SELECT to_regclass($1) IS NOT NULL AND to_regclass('organisation') IS NOT NULL", goose.DefaultTablename).Scan(&ours)
	if ours {
		err = d.Pool.QueryRow(ctx, "SELECT max(version_id) FROM "+goose.DefaultTablename).Scan(&current)
	}
	return current, newest, err
}

// CheckSchema fails unless the database is as Migrate would leave it. It changes nothing.
func (d *DB) CheckSchema(ctx context.Context, files fs.FS) error {
	current, newest, err := d.Schema(ctx, files)
	switch {
	case err != nil:
		return err
	case current == 0:
		return ErrNotOurs
	case current != newest:
		return fmt.Errorf("the database is at schema %d, and this release needs %d: use the server's own release, and start it once first", current, newest)
	}
	return nil
}
