// Package db connects to PostgreSQL and gives the layers above one kind of transaction.
package db

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

const (
	minPoolSize    = 16
	connectTimeout = 5 * time.Second
)

// keepAlive has PostgreSQL free the locks of a replica whose machine has vanished in half a minute, and not in two hours.
const keepAlive = "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"

// DB is a connection pool, shared by GORM and hand-written SQL.
type DB struct {
	// Pool serves the paths that need pgx itself: batches and streamed rows.
	Pool *pgxpool.Pool

	sql      *sql.DB
	gorm     *gorm.DB
	changes  changeFeed
	watchdog watchdog
	// stop ends the change feed and the watchdog.
	stop func()
}

// Tx is what domains read and write through: GORM, or SQL by Raw and Exec.
type Tx struct{ *gorm.DB }

// Open connects to the database at url.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("read the database URL: %w", err)
	}
	config.MaxConns = max(config.MaxConns, minPoolSize)
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	config.ConnConfig.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error { return conn.Exec(ctx, keepAlive).Close() }
	d := &DB{}
	feed := config.ConnConfig.Copy()
	feed.DialFunc = d.watchdog.watch(feed.DialFunc)
	config.ConnConfig.DialFunc = d.watchdog.unlessAway(feed.DialFunc)
	if d.Pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	d.sql = stdlib.OpenDBFromPool(d.Pool)
	d.gorm, err = gorm.Open(postgres.New(postgres.Config{Conn: d.sql}), &gorm.Config{
		Logger: logger.Discard, SkipDefaultTransaction: true,
	})
	if err != nil {
		d.Pool.Close()
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	running, cancel := context.WithCancel(context.Background())
	var background sync.WaitGroup
	background.Go(func() { d.changes.run(running, feed) })
	background.Go(func() { d.watchdog.run(running) })
	d.stop = func() { cancel(); background.Wait() }
	return d, nil
}

// Close ends every connection.
func (d *DB) Close() {
	_ = d.sql.Close()
	d.Pool.Close()
	d.stop()
}

// Answers reports whether the database was there a moment ago. It makes no query, so a busy pool does not delay it.
func (d *DB) Answers() bool { return !d.changes.deaf.Load() && !d.watchdog.away.Load() }

// Tx runs fn in one transaction, and commits unless fn fails.
func (d *DB) Tx(ctx context.Context, fn func(Tx) error) error {
	return d.gorm.WithContext(ctx).Transaction(func(tx *gorm.DB) error { return fn(Tx{tx}) })
}

// Read returns a handle on which each statement stands alone.
func (d *DB) Read(ctx context.Context) Tx { return Tx{d.gorm.WithContext(ctx)} }

// Lock makes other transactions that ask for the same name wait until this one ends.
func (tx Tx) Lock(name string) error {
	return tx.Exec("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", name).Error
}

// TryLock is Lock that does not wait, and reports whether it got the lock.
func (tx Tx) TryLock(name string) (got bool, err error) {
	err = tx.Raw("SELECT pg_try_advisory_xact_lock(hashtextextended(?, 0))", name).Scan(&got).Error
	return got, err
}

// SQL is the pool as libraries that use database/sql take it.
func (d *DB) SQL() *sql.DB { return d.sql }
