// Package exporting is the use cases that put the ledger's charges in files: at once, or after each close.
package exporting

import (
	"context"
	"io"
	"os"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/export"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/query"
)

// atOnce is how many of the pool's connections exports may hold. The rest wait their turn.
const atOnce = 3

// Service holds the use cases.
type Service struct {
	*core.Core
	folder string
	turns  chan struct{}
}

// New returns the use cases. Files are made in the folder, and leave nothing in it.
func New(c *core.Core, folder string) *Service {
	return &Service{Core: c, folder: folder, turns: make(chan struct{}, atOnce)}
}

// File is a finished export. Close it.
type File struct {
	// Name is plain ASCII, safe in a header.
	Name        string
	ContentType string
	Size        int64
	io.ReadCloser
}

// Export makes the whole file on disk before any of it is sent. So a slow reader holds no connection
// to the database, and a failure is an error instead of half a bill.
func (s *Service) Export(ctx context.Context, actor authz.Actor, request Request) (*File, error) {
	p, err := s.plan(ctx, actor, request)
	if err != nil {
		return nil, err
	}
	file, err := s.make(ctx, p)
	if err != nil {
		return nil, err
	}
	if err := s.QuietChange(ctx, actor, func(ch *core.Change) error { return ch.Audit(p.event(file.Size)) }); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func (p plan) event(size int64) audit.Event {
	return audit.Event{Action: "billing.export", TeamID: p.team.ID, Target: p.fileName(), After: audit.Fields{
		"format": p.format.Name, "group": string(p.group), "dates": p.dates(" to "), "bytes": size,
	}}
}

func (s *Service) make(ctx context.Context, p plan) (*File, error) {
	return s.Spool(ctx, p.fileName(), p.format.ContentType, func(tx db.Tx, w io.Writer) error { return s.write(tx, w, p) })
}

// Spool makes a file on disk. write reads one snapshot, so that all parts of the file agree while calls go on.
func (s *Service) Spool(ctx context.Context, name, contentType string, write func(db.Tx, io.Writer) error) (_ *File, err error) {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	spool, err := os.CreateTemp(s.folder, "export-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = spool.Close()
		}
	}()
	// Without a name, the file goes when it is closed, even by a crash.
	if err = os.Remove(spool.Name()); err != nil {
		return nil, err
	}
	err = s.DB.Tx(ctx, func(tx db.Tx) error {
		if err := tx.Exec("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY").Error; err != nil {
			return err
		}
		return write(tx, spool)
	})
	if err != nil {
		return nil, err
	}
	file := &File{Name: name, ContentType: contentType, ReadCloser: spool}
	if file.Size, err = spool.Seek(0, io.SeekCurrent); err == nil {
		_, err = spool.Seek(0, io.SeekStart)
	}
	return file, err
}

func (s *Service) write(tx db.Tx, w io.Writer, p plan) error {
	organisation, err := identity.GetOrganisation(tx)
	if err != nil {
		return err
	}
	months, err := ledger.ReadMonths(tx)
	if err != nil {
		return err
	}
	now := s.Clock.Now().In(p.settings.Zone)
	return p.format.write(w, sheet{
		plan: p, now: now, status: months.Status(monthOf(p.to), p.settings.Month(now)),
		Source: export.Source{
			Tx: tx, ChargeSpan: query.ChargeSpan{Scope: p.scope, From: p.from, To: p.to}, Settings: p.settings, Organisation: organisation.Name,
		},
	})
}

func (p plan) fileName() string {
	parts := []string{"skillyard", p.format.noun, p.dates("-to-")}
	if p.isStatement() {
		parts[1] = "statement"
	}
	if p.team.ID != 0 {
		parts = append(parts, p.team.Slug)
	}
	if p.group != "" && p.group != export.Detail {
		parts = append(parts, "by", strings.ReplaceAll(string(p.group), "_", "-"))
	}
	return strings.Join(parts, "-") + p.format.extension
}
