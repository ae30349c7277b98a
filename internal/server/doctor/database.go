package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"skillyard/internal/db"
	"skillyard/internal/db/cluster"
	"skillyard/internal/server"
	"skillyard/migrations"
)

const notifyTimeout = 5 * time.Second

// database also checks what is kept there: keys, the currency and sign-on.
func (e *examination) database(ctx context.Context) {
	current := false
	err := server.WithDatabase(ctx, e.Data, e.DatabaseURL, e.log, func(database *db.DB, _ string) (err error) {
		if current, err = e.postgreSQL(ctx, database); current {
			e.keys(ctx, database)
			e.billing(ctx, database)
			e.signOn(ctx, database)
		}
		return err
	})
	if errors.Is(err, cluster.ErrNone) {
		if err = e.tryCluster(ctx); err == nil {
			e.note("database", OK, "There is none under --data yet. PostgreSQL runs here, so the first start can make one.")
		}
	}
	switch {
	case err != nil && e.DatabaseURL != "":
		e.problem("database", Failed, err, "Check the host, port, database, user and password in --database-url, and that PostgreSQL is running and its pg_hba.conf admits this machine.")
	case err != nil:
		e.problem("database", Failed, err, "Install PostgreSQL's server if it is missing, and run as the user who owns --data. Or give --database-url.")
	}
	if !current {
		e.keys(ctx, nil)
		e.billing(ctx, nil)
		e.note("sign-on", Off, "Not checked: it is set up in the database, which this release has not migrated or cannot reach.")
	}
}

func (e *examination) tryCluster(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "skillyard-doctor-")
	if err != nil {
		return err
	}
	trial, err := cluster.StartThrowaway(ctx, dir, e.log)
	if err == nil {
		err = trial.Stop()
	}
	return errors.Join(err, os.RemoveAll(dir))
}

// postgreSQL reports whether the database is at this release's schema.
func (e *examination) postgreSQL(ctx context.Context, database *db.DB) (current bool, err error) {
	about, err := database.About(ctx)
	if err != nil {
		return false, err
	}
	schema, newest, err := database.Schema(ctx, migrations.Files)
	if err != nil {
		return false, err
	}
	fail := func(cause, fix string) { e.problem("database", Failed, cause, fix) }
	switch {
	case about.Major < cluster.OldestMajor:
		fail(fmt.Sprintf("PostgreSQL %d is too old.", about.Major), fmt.Sprintf("Use PostgreSQL %d or later.", cluster.OldestMajor))
	case about.Encoding != "UTF8":
		fail("Its encoding is "+about.Encoding+".", "Make the database with ENCODING 'UTF8' TEMPLATE template0.")
	case about.ReadOnly:
		fail("It is read-only.", "Point --database-url at the primary, and leave default_transaction_read_only off.")
	case !about.MayCreate:
		fail("This user may not make tables, so it cannot migrate.", "Make it the database's owner, or GRANT CREATE ON SCHEMA public to it.")
	case schema > newest:
		fail(fmt.Sprintf("It is at schema %d, and this release knows only %d.", schema, newest), "Run the newer release, or restore a backup from before the upgrade.")
	case !hearsNotifications(ctx, database):
		fail("A notification did not arrive, so replicas would miss each other's changes.", "Connect directly, or put the pooler in session mode.")
	case schema == 0 && about.Tables > 0:
		e.problem("database", Warning, "It holds another program's tables.", "Give Skillyard a database of its own: a backup takes all of it.")
	case schema == 0:
		e.note("database", OK, "PostgreSQL %d, empty. The first start makes the tables.", about.Major)
	case schema < newest:
		e.problem("database", Warning, fmt.Sprintf("It is at schema %d. The next start migrates it to %d, for good.", schema, newest), "Run `skillyard backup` first.")
	default:
		e.note("database", OK, "PostgreSQL %d, at this release's schema, %d.", about.Major, schema)
	}
	if !about.Durable {
		e.problem("database", Warning, "Commits are acknowledged before they are on disk, so a crash can lose charges.", "Set fsync and synchronous_commit to on.")
	}
	if _, _, err := cluster.FindClient(ctx, "pg_dump", about.Major); err != nil {
		e.problem("backup", Warning, err, "Install them, or run `skillyard backup` on a machine that has them.")
	}
	return schema == newest, nil
}

func hearsNotifications(ctx context.Context, database *db.DB) bool {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	channel := pgx.Identifier{"doctor " + rand.Text()}.Sanitize()
	listener, err := database.Pool.Acquire(ctx)
	if err != nil {
		return false
	}
	defer listener.Release()
	if _, err := listener.Exec(ctx, "LISTEN "+channel); err != nil {
		return false
	}
	if _, err := database.Pool.Exec(ctx, "NOTIFY "+channel); err != nil {
		return false
	}
	_, err = listener.Conn().WaitForNotification(ctx)
	return err == nil
}
