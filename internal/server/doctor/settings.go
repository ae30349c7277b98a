package doctor

import (
	"context"
	"net"

	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/runner/python"
	"skillyard/internal/search"
	"skillyard/internal/telemetry"
)

// settings finds what would stop a start, and no other check meets. It contacts nothing.
func (e *examination) settings() {
	_, _, listenErr := net.SplitHostPort(e.Listen)
	spans, spansErr := telemetry.New(e.OTLPEndpoint, e.OTLPHeaders, e.log)
	spans.Close()
	_, embedderErr := search.NewEmbedder(e.EmbeddingsURL, e.EmbeddingsModel, e.EmbeddingsKey, e.EmbeddingsFloor)
	for _, setting := range []struct {
		err error
		fix string
	}{
		{listenErr, "Give --listen as HOST:PORT."},
		{spansErr, "Correct --otlp-endpoint and --otlp-headers, or leave both out."},
		{embedderErr, "Correct the --embeddings settings, or leave them out."},
		{python.Packages{Base: e.BasePackages}.Validate(), "List requirements such as requests==2.32.3 in --base-packages, with spaces between."},
	} {
		if setting.err != nil {
			e.problem("settings", Failed, setting.err, setting.fix)
		}
	}
}

// billing checks only the form of the currency and the zone if database is nil.
func (e *examination) billing(ctx context.Context, database *db.DB) {
	_, err := ledger.Settings{}.With(e.Currency, e.BillingZone)
	if err == nil && database != nil {
		_, _, err = ledger.Propose(database.Read(ctx), e.Currency, e.BillingZone)
	}
	if err != nil {
		e.problem("settings", Failed, err, "Correct --currency and --billing-zone, or leave them out to keep what is stored.")
	}
}
