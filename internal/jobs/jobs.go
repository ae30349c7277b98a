package jobs

import (
	"time"

	"skillyard/internal/app"
	"skillyard/internal/app/invoking"
	"skillyard/internal/app/operations"
	"skillyard/internal/app/privacy"
	"skillyard/internal/app/probing"
)

// schedule lists the jobs. Every replica runs each that is not made by once, so those must be safe to run twice at once.
func schedule(a *app.App) []job {
	return []job{
		{"sweep expired holds", 10 * time.Second, a.Meter.Sweep},
		{"end terminated runs", 500 * time.Millisecond, a.Invoking.EndTerminatedRuns},
		{"share rate limits and breakers", invoking.ShareEvery, a.Invoking.ShareLimits},
		once(a, "delete old rate limits and breakers", 10*time.Minute, a.Invoking.DeleteOldLimits),
		{"tend pending calls", time.Second, a.Deferring.Tend},
		once(a, "delete old webhooks of calls", time.Hour, a.Deferring.DeleteOldWebhooks),
		once(a, "delete old runs of workflows", time.Hour, a.Workflows.DeleteOld),
		{"turn the month", time.Second, a.Budgeting.TurnMonth},
		{"warn of budgets and caps", 2 * time.Second, a.Budgeting.Warn},
		{"store measures", 2 * time.Second, a.Monitoring.Flush},
		{"seal calls", 5 * time.Second, a.Auditing.Seal},
		{"audit repeated refusals", time.Minute, a.RecordRepeats},
		{"judge canaries", 2 * time.Second, a.Releasing.JudgeCanaries},
		once(a, "delete old measures and breaker events", time.Hour, a.Monitoring.DeleteOld),
		once(a, "evaluate alerts", 5*time.Second, a.Alerting.Evaluate),
		once(a, "probe skills", probing.RoundEvery, a.Probing.Round),
		once(a, "read imported MCP servers again", time.Minute, a.Importing.QueueDue),
		{"start the syncs of linked sources", time.Second, a.Sources.Tend},
		once(a, "delete old uptime", time.Hour, a.Probing.DeleteOld),
		{"learn from searches and calls", 2 * time.Second, a.Marketplace.Learn},
		{"embed new versions", 2 * time.Second, a.Marketplace.Embed},
		{"delete old searches", 10 * time.Minute, a.Marketplace.DeleteOldSearches},
		once(a, "remove old payloads", time.Minute, a.Privacy.Expire),
		once(a, "make partitions of calls", time.Hour, a.Privacy.MakePartitions),
		once(a, "drop old call records", time.Hour, a.Privacy.DropOldRecords),
		{"drop old cached results", privacy.CacheSweepEvery, a.Privacy.ExpireCached},
		once(a, "finish erasures", 5*time.Second, a.Privacy.FinishErasures),
		{"forget erased end users", 500 * time.Millisecond, a.Privacy.ForgetErased},
		{"delete expired keys and results", time.Minute, a.Meter.DeleteExpired},
		{"store last uses", 5 * time.Second, a.Accounts.StoreUses},
		once(a, "warn of expiring keys", 10*time.Minute, a.Accounts.WarnOfExpiry),
		{"delete expired sessions and links", 10 * time.Minute, a.Accounts.DeleteExpired},
		once(a, "draft and close months", time.Minute, a.Closing.Advance),
		once(a, "finish refunds", time.Minute, a.Closing.FinishRefunds),
		once(a, "send reports and award badges", time.Minute, a.Reporting.RunDue),
		once(a, "delete old reports", 24*time.Hour, a.Reporting.DeleteOld),
		onceAt(a, "verify the ledger", lookEvery, a.Closing.NextCheck, a.Closing.CheckNightly),
		once(a, "delete old webhook deliveries", time.Hour, a.Notifying.DeleteOld),
		once(a, "delete old uses of outside tools", time.Hour, a.Adoption.DeleteOld),
		{"report on jobs", operations.ReportEvery, a.Operations.Report},
		once(a, "delete old job failures", time.Hour, a.Operations.DeleteOld),
		{"forget old forms", time.Hour, a.Accounts.ForgetOldForms},
	}
}
