package billing

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/ledger"
)

// Settings returns the currency and the billing zone. They are no secret: every price shows the currency.
func (s *Service) Settings(ctx context.Context) (ledger.Settings, error) {
	return s.settings.Get(struct{}{}, func() (ledger.Settings, error) { return ledger.ReadSettings(s.DB.Read(ctx)) })
}

// Configure sets the currency and the billing zone. An empty value keeps what is stored.
// Once money has moved, a different value is a CONFLICT.
func (s *Service) Configure(ctx context.Context, actor authz.Actor, currency, zone string) error {
	return s.Change(ctx, actor, s.Configuring(currency, zone))
}

// Configuring is Configure as part of another change, such as accounts.SetUpForm.Also.
func (s *Service) Configuring(currency, zone string) func(*core.Change) error {
	return func(ch *core.Change) error {
		if err := s.Authorize(ch.Actor, authz.ManageSettings, authz.Org()); err != nil {
			return err
		}
		before, after, err := ledger.Configure(ch.Tx, currency, zone)
		if err != nil || after.Equal(before) {
			return err
		}
		return ch.Audit(audit.Event{Action: "billing.configure", Target: "billing", Before: settingsFields(before), After: settingsFields(after)})
	}
}

func settingsFields(s ledger.Settings) audit.Fields {
	return audit.Fields{"currency": s.Currency, "billing_zone": s.Zone.String()}
}
