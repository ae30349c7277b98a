package backup

import (
	"context"
	"io"
	"log/slog"
	"path/filepath"
	"time"

	"skillyard/internal/config"
	"skillyard/internal/db"
	"skillyard/internal/db/cluster"
	"skillyard/internal/secrets"
	"skillyard/internal/server"
	"skillyard/internal/vault"
	"skillyard/migrations"
)

// Installation is where a server keeps its data. DatabaseURL is empty for a private cluster.
type Installation struct {
	Data, DatabaseURL string
	Log               *slog.Logger
}

// Report is what a backup or a restore did.
type Report struct {
	Contents
	// Lacking is the keys that some secrets need, and that must come from elsewhere.
	// It is known only for a database at this release's schema.
	Lacking []secrets.KeyUse `json:"keys_needed,omitempty"`
}

func (i Installation) keyFile() string { return filepath.Join(i.Data, vault.FileName) }

// Write writes the database as it is at one moment, at whatever schema it has. Calls go on meanwhile.
func (i Installation) Write(ctx context.Context, w io.Writer, withKey bool) (report Report, err error) {
	err = server.WithDatabase(ctx, i.Data, i.DatabaseURL, i.Log, func(database *db.DB, url string) error {
		schema, newest, err := database.Schema(ctx, migrations.Files)
		if err != nil {
			return err
		} else if schema == 0 {
			return db.ErrNotOurs
		}
		about, err := database.About(ctx)
		if err != nil {
			return err
		}
		dumper, major, err := cluster.FindClient(ctx, "pg_dump", about.Major)
		if err != nil {
			return err
		}
		var keys [][]byte
		var key []byte
		if withKey {
			if keys, err = vault.AppendKeyFile(nil, i.keyFile()); err != nil {
				return err
			} else if len(keys) > 0 {
				key = keys[0]
			}
		}
		if schema == newest {
			if report.Lacking, err = secrets.Lacking(database.Read(ctx), keys); err != nil {
				return err
			}
		}
		report.Contents = Contents{
			Format: format, MadeAt: time.Now().UTC().Truncate(time.Second), MadeBy: config.Release,
			Schema: schema, PostgreSQL: about.Major, Dumper: major, HasKey: key != nil,
		}
		return writeArchive(w, report.Contents, key, func(dump io.Writer) error {
			return runClient(ctx, dumper, url, nil, dump, "--format=custom")
		})
	})
	return report, err
}
