// Package demo loads a made-up organisation through the real use cases, and keeps it busy.
// Each concern has a file, and adds its steps to the story from the list in story.go.
package demo

import (
	"context"
	"fmt"

	"skillyard/internal/app"
	"skillyard/internal/db"
	"skillyard/internal/manifest"
)

// Demo is a loaded demo organisation.
type Demo struct {
	app         *app.App
	credentials credentials
	skills      map[string]manifest.Skill
}

// Open loads the demo into an empty database, finishes a load that was cut off, or reopens one that
// is whole. It refuses a database that holds anything else. Servers that start together take turns.
// deps is what a was built from, and dataDir is where the password and the keys are kept.
// Call it before the scheduled jobs start, or they would sweep away the holds of past calls.
func Open(ctx context.Context, a *app.App, deps app.Deps, dataDir string) (*Demo, error) {
	skills, err := readExamples()
	if err != nil {
		return nil, err
	}
	d := &Demo{app: a, skills: skills}
	// The transaction only holds the lock: every step commits by itself.
	err = d.app.DB.Tx(ctx, func(tx db.Tx) (err error) {
		if err := tx.Exec("SET LOCAL idle_in_transaction_session_timeout = 0").Error; err != nil {
			return err
		}
		if err := tx.Lock("demo"); err != nil {
			return err
		}
		if err := d.load(ctx, deps); err != nil {
			return err
		}
		d.credentials, err = ensureCredentials(ctx, d.app, dataDir)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("open the demo: %w", err)
	}
	return d, nil
}
