// Package db connects to PostgreSQL and gives the layers above one kind of transaction.
package db

import (
	"context"
	"database/sql"
	"fmt"
	"time"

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

// DB is a connection pool, shared by GORM and hand-written SQL.
type DB struct {
	// Pool serves the paths that need pgx itself: batches and streamed rows.
	Pool *pgxpool.Pool

	sql     *sql.DB
	gorm    *gorm.DB
	changes changeFeed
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
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	d := &DB{Pool: pool, sql: stdlib.OpenDBFromPool(pool)}
	d.gorm, err = gorm.Open(postgres.New(postgres.Config{Conn: d.sql}), &gorm.Config{
		Logger: logger.Discard, SkipDefaultTransaction: true,
	})
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	d.changes.start(pool.Config().ConnConfig)
	return d, nil
}

// Close ends every connection.
func (d *DB) Close() {
	d.changes.stop()
	_ = d.sql.Close()
	d.Pool.Close()
}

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
