package closing

import (
	"context"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/notify"
)

// checkHour is when the nightly check runs, in the billing zone.
const checkHour = 3

// LastCheck is the latest result of Check.
func (s *Service) LastCheck(ctx context.Context, actor authz.Actor) (ledger.Check, error) {
	if err := s.Authorize(actor, authz.VerifyLedger, authz.Org()); err != nil {
		return ledger.Check{}, err
	}
	check, err := ledger.LastCheck(s.DB.Read(ctx))
	if err == nil && check.ID == 0 {
		err = fault.New(fault.NotFound, "The ledger has not been checked yet.")
	}
	return check, err
}

// Check verifies the ledger, keeps the result, and tells finance of any problem.
func (s *Service) Check(ctx context.Context, actor authz.Actor) (check ledger.Check, err error) {
	const action = "ledger.problems"
	if err := s.Authorize(actor, authz.VerifyLedger, authz.Org()); err != nil {
		return check, err
	}
	check = ledger.Check{CheckedAt: s.Clock.Now(), CheckedBy: actor.Name}
	if check.Problems, err = ledger.Verify(s.DB.Read(ctx)); err != nil {
		return check, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := check.Store(ch.Tx); err != nil || len(check.Problems) == 0 {
			return err
		}
		if err := ch.Audit(audit.Event{Action: action, Target: "ledger", After: audit.Fields{"problems": check.Problems}}); err != nil {
			return err
		}
		return ch.NotifyWhoMay(authz.Correct, notify.Message{Kind: action, Link: "/billing/proof", Title: "The ledger failed its check. " + check.Problems[0]})
	})
	return check, err
}

// CheckNightly is Check as a job.
func (s *Service) CheckNightly(ctx context.Context) error {
	_, err := s.Check(ctx, authz.System())
	return err
}

// NextCheck is the first night's hour after a moment.
func (s *Service) NextCheck(ctx context.Context, after time.Time) (time.Time, error) {
	settings, err := ledger.ReadSettings(s.DB.Read(ctx))
	if err != nil {
		return after, err
	}
	year, month, day := after.In(settings.Zone).Date()
	if tonight := time.Date(year, month, day, checkHour, 0, 0, 0, settings.Zone); tonight.After(after) {
		return tonight, nil
	}
	return time.Date(year, month, day+1, checkHour, 0, 0, 0, settings.Zone), nil
}
