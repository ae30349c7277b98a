package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"skillyard/internal/db"
	"skillyard/internal/db/cluster"
	"skillyard/internal/secrets"
	"skillyard/internal/vault"
	"skillyard/migrations"
)

// Restore loads a backup, whole or not at all, and replaces nothing. It leaves the schema as it was,
// so that the release which ran on it can run again. given is the keys that the server will be given.
func (i Installation) Restore(ctx context.Context, path string, given [][]byte) (report Report, err error) {
	file, err := os.Open(path)
	if err != nil {
		return report, err
	}
	defer func() { _ = file.Close() }()
	backup, err := readArchive(file)
	if err != nil {
		return report, err
	}
	url := i.DatabaseURL
	if url == "" {
		private, failure := cluster.Start(ctx, i.Data, i.Log)
		if failure != nil {
			return report, failure
		}
		defer func() { err = errors.Join(err, private.Stop()) }()
		url = private.URL()
	}
	database, err := db.Open(ctx, url)
	if err != nil {
		return report, err
	}
	defer database.Close()
	if err := backup.fits(ctx, database); err != nil {
		return report, err
	}
	// The key goes first: a key with no data does no harm.
	takeBack, err := i.placeKey(backup.key)
	if err != nil {
		return report, err
	}
	if err := backup.load(ctx, url); err != nil {
		return report, errors.Join(err, takeBack())
	}
	// A dump has no statistics, and the first queries would be planned blind.
	if _, err := database.Pool.Exec(ctx, "ANALYZE"); err != nil {
		return report, fmt.Errorf("the backup is restored, but ANALYZE failed: %w", err)
	}
	report.Contents = backup.Contents
	if database.CheckSchema(ctx, migrations.Files) == nil {
		if given, err = vault.AppendKeyFile(given, i.keyFile()); err == nil {
			report.Lacking, err = secrets.Lacking(database.Read(ctx), given)
		}
	}
	return report, err
}

func (a *archive) fits(ctx context.Context, database *db.DB) error {
	about, err := database.About(ctx)
	switch {
	case err != nil:
		return err
	case about.Tables > 0:
		return errors.New("the database is not empty, and a restore replaces nothing: give a new --data folder, or the --database-url of an empty database")
	case about.Major < a.PostgreSQL:
		return fmt.Errorf("the backup is from PostgreSQL %d, and this is %d: restore it into %[1]d or later", a.PostgreSQL, about.Major)
	case about.Encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s: make one with ENCODING 'UTF8'", about.Encoding)
	}
	return nil
}

func (i Installation) placeKey(key []byte) (takeBack func() error, err error) {
	present, err := vault.AppendKeyFile(nil, i.keyFile())
	switch {
	case err != nil:
		return nil, err
	case key == nil, len(present) > 0 && bytes.Equal(present[0], key):
		return func() error { return nil }, nil
	case len(present) > 0:
		return nil, fmt.Errorf("%s is not the backup's key, and a restore replaces nothing: move it away, or give a new --data folder", i.keyFile())
	}
	return func() error { return os.Remove(i.keyFile()) }, vault.CreateKeyFile(i.keyFile(), key)
}

func (a *archive) load(ctx context.Context, url string) error {
	loader, _, err := cluster.FindClient(ctx, "pg_restore", a.Dumper)
	if err != nil {
		return err
	}
	dump, err := a.files.Open(dumpName)
	if err != nil {
		return err
	}
	defer func() { _ = dump.Close() }()
	// Whoever restores owns the tables, and needs no right but to make them.
	err = runClient(ctx, loader, url, dump, io.Discard, "--single-transaction", "--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces")
	if err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	return nil
}
