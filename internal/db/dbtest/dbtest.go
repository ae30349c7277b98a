// Package dbtest gives each test a database of its own, in a PostgreSQL that the test process
// starts on first use and that goes away with the process, however that ends.
package dbtest

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"skillyard/internal/db"
	"skillyard/migrations"
)

const (
	emptyTemplate    = "template0"
	migratedTemplate = "migrated"
)

var databases atomic.Int64

// URL returns the address of a new, empty database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	return clone(t, emptyTemplate)
}

// MigratedURL is URL for a database that has the whole schema.
func MigratedURL(t testing.TB) string {
	t.Helper()
	require.NoError(t, migrateTemplate())
	return clone(t, migratedTemplate)
}

// Open connects to a new database that has the whole schema.
func Open(t testing.TB) *db.DB {
	t.Helper()
	return Connect(t, MigratedURL(t))
}

// OpenAt opens a new database that has had the migrations up to a number, as an earlier release left it.
func OpenAt(t testing.TB, number int) *db.DB {
	t.Helper()
	names, err := fs.Glob(migrations.Files, "*.sql")
	require.NoError(t, err)
	earlier := fstest.MapFS{}
	for _, name := range names {
		if name[:4] <= fmt.Sprintf("%04d", number) {
			data, err := fs.ReadFile(migrations.Files, name)
			require.NoError(t, err)
			earlier[name] = &fstest.MapFile{Data: data}
		}
	}
	database := Connect(t, URL(t))
	require.NoError(t, database.Migrate(t.Context(), earlier))
	return database
}

// Connect opens a pool that is closed when the test ends. Two pools on one address act as two replicas.
func Connect(t testing.TB, address string) *db.DB {
	t.Helper()
	d, err := db.Open(context.Background(), address)
	require.NoError(t, err)
	t.Cleanup(d.Close)
	return d
}

func clone(t testing.TB, template string) string {
	t.Helper()
	name := fmt.Sprintf("test_%d", databases.Add(1))
	address, err := create(name, template)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, administer("DROP DATABASE "+name+" WITH (FORCE)")) })
	return address
}

var migrateTemplate = sync.OnceValue(func() error {
	address, err := create(migratedTemplate, emptyTemplate)
	if err != nil {
		return err
	}
	d, err := db.Open(context.Background(), address)
	if err != nil {
		return err
	}
	defer d.Close()
	return d.Migrate(context.Background(), migrations.Files)
})

func create(name, template string) (string, error) {
	server, err := sharedServer()
	if err != nil {
		return "", err
	}
	address, err := url.Parse(server.URL())
	if err != nil {
		return "", err
	}
	address.Path = "/" + name
	return address.String(), administer("CREATE DATABASE " + name + " TEMPLATE " + template)
}

func administer(statement string) error {
	server, err := sharedServer()
	if err != nil {
		return err
	}
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}
