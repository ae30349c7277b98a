// Package queue is durable work, on River. A job is added in the transaction of the change that
// calls for it, and is tried until it succeeds, on any replica.
package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"skillyard/internal/db"
)

// maxAttempts spreads a job's tries over about two and a half days.
const maxAttempts = 16

// Job is the arguments of some work. Its kind and its JSON are stored formats.
type Job interface{ Kind() string }

// SlowJob waits on servers that users choose. Such jobs have workers of their own, so that they hold up no others.
type SlowJob interface {
	Job
	Slow()
}

// PromptJob is short, and someone waits for it to start. Such jobs have workers of their own too.
type PromptJob interface {
	Job
	Prompt()
}

const (
	slowQueue   = "slow"
	promptQueue = "prompt"
)

// Queue takes jobs. It shows none of River's generic types, which every importer would compile again.
type Queue struct {
	db     *db.DB
	log    *slog.Logger
	insert func(context.Context, *sql.Tx, stored, *river.InsertOpts) error
	retry  func(context.Context, *sql.Tx, int64) error
}

// stored is any job, as River sees it.
type stored struct {
	kind string
	json.RawMessage
}

func (s stored) Kind() string { return s.kind }

// Open brings River's tables up to date.
func Open(ctx context.Context, database *db.DB, log *slog.Logger) (*Queue, error) {
	q := &Queue{db: database, log: slog.New(warningsOnly{log.Handler()})}
	migrator, err := rivermigrate.New(q.driver(), &rivermigrate.Config{Logger: q.log})
	if err != nil {
		return nil, err
	}
	err = database.Tx(ctx, func(tx db.Tx) error {
		if err := tx.Lock("migrate"); err != nil {
			return err
		}
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("migrate the queue: %w", err)
	}
	client, err := river.NewClient(q.driver(), &river.Config{Logger: q.log, MaxAttempts: maxAttempts})
	q.insert = func(ctx context.Context, tx *sql.Tx, job stored, options *river.InsertOpts) error {
		_, err := client.InsertTx(ctx, tx, job, options)
		return err
	}
	q.retry = func(ctx context.Context, tx *sql.Tx, id int64) error {
		_, err := client.JobRetryTx(ctx, tx, id)
		return err
	}
	return q, err
}

func (q *Queue) driver() *riverdatabasesql.Driver { return riverdatabasesql.New(q.db.SQL()) }

// Add queues a job, which exists only if the transaction commits.
func (q *Queue) Add(tx db.Tx, job Job) error {
	open, err := sqlTx(tx)
	if err != nil {
		return err
	}
	arguments, err := json.Marshal(job)
	if err != nil {
		return err
	}
	var options river.InsertOpts
	switch job.(type) {
	case SlowJob:
		options.Queue = slowQueue
	case PromptJob:
		options.Queue = promptQueue
	}
	return q.insert(tx.Statement.Context, open, stored{job.Kind(), arguments}, &options)
}

func sqlTx(tx db.Tx) (*sql.Tx, error) {
	open, ok := tx.Statement.ConnPool.(*sql.Tx)
	if !ok {
		return nil, errors.New("the queue is changed in a transaction")
	}
	return open, nil
}

// warningsOnly keeps River's running commentary out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
