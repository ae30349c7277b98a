package auditing

import (
	"context"
	"strings"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
)

// Seal puts every call that has been written into the chain. Replicas may run it at the same time.
func (s *Service) Seal(ctx context.Context) error {
	settled, err := audit.SettledSerial(ctx, s.DB)
	for more := settled > 0; more && err == nil; {
		err = s.DB.Tx(ctx, func(tx db.Tx) (err error) {
			more, err = audit.Seal(tx, settled, s.Clock.Now())
			return err
		})
	}
	return err
}

// Verify checks the whole chain. head is one that was exported earlier, or empty.
func (s *Service) Verify(ctx context.Context, actor authz.Actor, head string) (report audit.Report, err error) {
	if err := s.mayRead(actor); err != nil {
		return report, err
	}
	var kept *audit.Head
	if strings.TrimSpace(head) != "" {
		parsed, err := audit.ParseHead(head)
		if err != nil {
			return report, err
		}
		kept = &parsed
	}
	select {
	case s.verifying <- struct{}{}:
		defer func() { <-s.verifying }()
	case <-ctx.Done():
		return report, ctx.Err()
	}
	err = s.DB.Tx(ctx, func(tx db.Tx) error {
		report, err = audit.Verify(tx, kept)
		return err
	})
	return report, err
}

// ExportHead returns the chain's end, to be kept elsewhere. It covers its own entry.
func (s *Service) ExportHead(ctx context.Context, actor authz.Actor) (audit.Head, error) {
	if err := s.mayRead(actor); err != nil {
		return audit.Head{}, err
	}
	if err := s.Record(ctx, actor, audit.Event{Action: "audit.export_head", Target: "chain"}); err != nil {
		return audit.Head{}, err
	}
	return audit.ReadHead(s.DB.Read(ctx))
}
