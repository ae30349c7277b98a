// Package app puts the use cases together. Each area is a package of its own below this one;
// only they authorise, open a transaction, or change two domains.
package app

import (
	"context"
	"errors"
	"log/slog"
	"maps"

	"skillyard/internal/app/access"
	"skillyard/internal/app/accounts"
	"skillyard/internal/app/adoption"
	"skillyard/internal/app/alerting"
	"skillyard/internal/app/attention"
	"skillyard/internal/app/auditing"
	"skillyard/internal/app/billing"
	"skillyard/internal/app/budgeting"
	"skillyard/internal/app/closing"
	"skillyard/internal/app/core"
	"skillyard/internal/app/dashboards"
	"skillyard/internal/app/deferring"
	"skillyard/internal/app/environment"
	"skillyard/internal/app/exporting"
	"skillyard/internal/app/feeds"
	"skillyard/internal/app/fleet"
	"skillyard/internal/app/history"
	"skillyard/internal/app/importing"
	"skillyard/internal/app/invoking"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/app/metering"
	"skillyard/internal/app/monitoring"
	"skillyard/internal/app/notifying"
	"skillyard/internal/app/operations"
	"skillyard/internal/app/privacy"
	"skillyard/internal/app/probing"
	"skillyard/internal/app/publishing"
	"skillyard/internal/app/releasing"
	"skillyard/internal/app/reporting"
	"skillyard/internal/app/reviews"
	"skillyard/internal/app/scraping"
	"skillyard/internal/app/signon"
	"skillyard/internal/app/sources"
	"skillyard/internal/app/teams"
	"skillyard/internal/app/tools"
	"skillyard/internal/app/tuning"
	"skillyard/internal/app/workflows"
	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/gate"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
	"skillyard/internal/queue"
	"skillyard/internal/runner"
	"skillyard/internal/sandbox"
	"skillyard/internal/search"
	"skillyard/internal/smtp"
	"skillyard/internal/telemetry"
	"skillyard/internal/vault"
	"skillyard/internal/webhook"
)

// Deps is what the use cases stand on.
type Deps struct {
	DB    *db.DB
	Clock clock.Clock
	Log   *slog.Logger
	// ResultKeys seal the results that are kept for replay. Every replica can open them.
	ResultKeys *vault.Keyring
	// SecretKeys seal the teams' secrets. None of them is in the database.
	SecretKeys     *vault.Keyring
	DataFolder     string
	Runners        *runner.Set
	MaxBundleBytes int64
	NestedSpendCap money.Amount
	Queue          *queue.Queue
	PublicURL      string
	// Mail is nil without a mail server.
	Mail *smtp.Sender
	// Spans is nil unless traces are exported.
	Spans *telemetry.Exporter
	// Embedder is nil unless search has an embeddings endpoint.
	Embedder *search.Embedder
}

// App is every use case, by area.
type App struct {
	*core.Core
	Sandbox *sandbox.Sandbox

	Accounts    *accounts.Service
	Access      *access.Service
	SignOn      *signon.Service
	Auditing    *auditing.Service
	Privacy     *privacy.Service
	Adoption    *adoption.Service
	Alerting    *alerting.Service
	Attention   *attention.Service
	Teams       *teams.Service
	Environment *environment.Service
	Publishing  *publishing.Service
	Importing   *importing.Service
	Sources     *sources.Service
	Releasing   *releasing.Service
	Marketplace *marketplace.Service
	Reviews     *reviews.Service
	Feeds       *feeds.Service
	Fleet       *fleet.Service
	Invoking    *invoking.Service
	Deferring   *deferring.Service
	Workflows   *workflows.Service
	Tools       *tools.Service
	Probing     *probing.Service
	Tuning      *tuning.Service
	Billing     *billing.Service
	Budgeting   *budgeting.Service
	Closing     *closing.Service
	Exporting   *exporting.Service
	History     *history.Service
	Reporting   *reporting.Service
	Monitoring  *monitoring.Service
	Dashboards  *dashboards.Service
	Scraping    *scraping.Service
	Notifying   *notifying.Service
	Operations  *operations.Service
	Meter       *metering.Meter
}

// New builds the use cases. Close them before the database.
func New(deps Deps) (*App, error) {
	policy, err := authz.Load()
	if err != nil {
		return nil, err
	}
	c := &core.Core{DB: deps.DB, Clock: deps.Clock, Policy: policy, Log: deps.Log, Queue: deps.Queue, SendsMail: deps.Mail != nil, PublicURL: deps.PublicURL}
	meter := metering.New(deps.DB, deps.Clock, deps.ResultKeys, deps.Log)
	var a *App
	monitor := monitoring.New(c, func(content gateway.Content) gateway.Stage { return a.Invoking.BreakerStage(content) })
	a = &App{
		Core: c, Sandbox: deps.Runners.Sandbox, Meter: meter, Monitoring: monitor,
		Accounts:    accounts.New(c),
		SignOn:      signon.New(c, signon.Config{SecretKeys: deps.SecretKeys, FlowKeys: deps.ResultKeys, Transport: deps.Runners.Guard().Transport()}),
		Adoption:    adoption.New(c),
		Alerting:    alerting.New(c),
		Attention:   attention.New(c),
		Teams:       teams.New(c),
		Environment: environment.New(c, deps.SecretKeys, deps.DataFolder),
		Marketplace: marketplace.New(c, marketplace.Config{Pulses: monitor.Pulses, Embedder: deps.Embedder}),
		Notifying:   notifying.New(c, deps.SecretKeys, webhook.NewSender(deps.Runners.Guard())),
		Operations:  operations.New(c, deps.Mail),
		Billing:     billing.New(c),
		Budgeting:   budgeting.New(c),
		Closing:     closing.New(c),
		Exporting:   exporting.New(c, deps.DataFolder),
		Releasing:   releasing.New(c),
		Reviews:     reviews.New(c),
		Reporting:   reporting.New(c),
		History:     history.New(c, deps.ResultKeys),
	}
	a.Scraping = scraping.New(c, monitor.Flush, func(content gateway.Content) gateway.Stage { return a.Invoking.BreakerStage(content) })
	a.Workflows = workflows.New(c, deps.Runners.Steps, deps.ResultKeys)
	runners := maps.Clone(deps.Runners.ByKind)
	runners[manifest.Steps] = a.Workflows
	a.Invoking = invoking.New(c, invoking.Config{
		Meter: deps.Spans.Wrap(a.Marketplace.Observe(monitor.Wrap(a.Scraping.Wrap(meter)))), Runners: runners, Environment: a.Environment.For, NotFound: a.Marketplace.NotFound, NestedSpendCap: deps.NestedSpendCap,
	})
	if a.Privacy, err = privacy.New(c, a.Invoking.Gateway(), deps.DataFolder); err != nil {
		a.Marketplace.Close()
		meter.Close()
		return nil, err
	}
	a.Deferring = deferring.New(c, deferring.Config{
		Invoking: a.Invoking, Meter: meter, Keys: deps.ResultKeys, Sender: webhook.NewSender(deps.Runners.Guard()), Outlived: a.Privacy.Outlived,
	})
	a.Workflows.Attach(a.Invoking, a.Deferring)
	a.Privacy.EndOpenCalls = a.Deferring.EndCallsOf
	a.Dashboards = dashboards.New(c, monitor, a.History)
	a.Probing = probing.New(c, deps.Runners, a.Environment.For)
	a.Access = access.New(c, a.Invoking)
	a.Feeds = feeds.New(c, a.Invoking)
	a.Fleet = fleet.New(c, a.Invoking)
	a.Auditing = auditing.New(c, a.Exporting)
	a.Closing.AfterClose(a.Exporting.AfterClose)
	a.Tools = tools.New(c, tools.Config{Invoking: a.Invoking, Marketplace: a.Marketplace, Pulses: a.Monitoring.Pulses})
	a.Publishing = publishing.New(c, publishing.Config{
		MaxBundleBytes: deps.MaxBundleBytes, Gate: gate.New(deps.Runners), Marketplace: a.Marketplace, Runnable: a.Invoking.Runnable,
		EndTerminatedRuns: func(ctx context.Context) error {
			return errors.Join(a.Invoking.EndTerminatedRuns(ctx), a.Deferring.EndTerminated(ctx))
		},
		Environment: a.Environment,
	})
	a.Importing = importing.New(c, importing.Config{Publishing: a.Publishing, Environment: a.Environment, Gate: gate.New(deps.Runners), Guard: deps.Runners.Guard()})
	a.Sources = sources.New(c, sources.Config{
		Publishing: a.Publishing, Environment: a.Environment, Guard: deps.Runners.Guard(), MaxBundleBytes: deps.MaxBundleBytes, DataFolder: deps.DataFolder,
	})
	a.Tuning = tuning.New(c, a.Publishing)
	return a, nil
}

// Close waits for the settlements that are on their way.
func (a *App) Close() {
	a.Sources.Close()
	a.Deferring.Drain(0)
	a.Invoking.EndShadows()
	a.Meter.Close()
	a.Marketplace.Close()
	if err := a.Accounts.StoreUses(context.Background()); err != nil {
		a.Log.Warn("the last uses of keys were not stored", "error", err)
	}
	if err := a.RecordRepeats(context.Background()); err != nil {
		a.Log.Warn("the last repeated refusals were not audited", "error", err)
	}
	if err := a.Monitoring.Flush(context.Background()); err != nil {
		a.Log.Warn("the last calls were not measured", "error", err)
	}
}
