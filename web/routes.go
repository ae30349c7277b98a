package web

import (
	"github.com/labstack/echo/v4"

	"skillyard/internal/app"
	"skillyard/internal/config"
	"skillyard/internal/demo"
	"skillyard/internal/sheet"
	"skillyard/static"
)

// portal is what every page shares.
type portal struct {
	app         *app.App
	settings    config.Server
	demoSignIns []demo.SignIn
}

// mount lists every page. A form posts to the address of its page, so that a refused one can be reloaded.
func (p portal) mount(e *echo.Echo) {
	for _, asset := range static.All() {
		e.GET(asset.URL, serveAsset(asset))
	}

	public := door{echo: e, portal: p, public: true, bodyLimit: formLimit}
	public.form("/setup/:token", showSetUp, setUp)
	public.form("/sign-in", showSignIn, signIn)
	public.form("/join/:token", showJoin, join)

	private := door{echo: e, portal: p, bodyLimit: formLimit}
	private.page("/", showHome)
	private.page("/inbox", showInbox)
	private.action("/inbox/read", markInboxRead)
	private.action("/inbox/:id/read", markMessageRead)
	private.action("/inbox/:id/open", openMessage)

	private.page("/demand", showDemand)
	private.page("/skills", showSkills)
	private.form("/skills/:name", showSkill, subscribe)
	private.taking(int64(p.settings.MaxCallSize)).form("/skills/:name/try", showTry, try)
	private.form("/skills/:name/releases", showReleases, promote)
	private.action("/skills/:name/roll-back", rollBack)
	private.page("/alerts", showAlerts)
	private.form("/skills/:name/alerts", showSkillAlerts, saveAlertRules)
	private.action("/skills/:name/alerts/:id/acknowledge", acknowledgeAlert)
	private.action("/skills/:name/alerts/:id/mute", muteAlert)
	private.action("/skills/:name/alerts/:id/unmute", unmuteAlert)
	private.action("/skills/:name/shadow/start", startShadow)
	private.action("/skills/:name/shadow/stop", stopShadow)
	private.action("/skills/:name/sunset", moveSunset)
	private.page("/skills/:name/versions", showVersions)
	private.form("/skills/:name/connect", showConnect, connect)
	private.page("/skills/:name/pulse", showPulse)
	private.page("/skills/:name/health", showSkillHealth)
	private.page("/skills/:name/openapi.json", showSkillDocument)
	private.page("/skills/:name/files", downloadFiles)
	private.form("/skills/:name/reviews", showSkillReviews, writeReview)
	private.action("/skills/:name/reviews/delete", deleteReview)
	private.form("/skills/:name/reviews/:id/answer", showSkillReviews, answerReview)
	private.form("/skills/:name/reviews/:id/hide", showSkillReviews, hideReview)
	private.action("/skills/:name/reviews/:id/unhide", unhideReview)
	private.action("/skills/:name/load-test", loadTest)
	private.form("/skills/:name/status", showStatus, setStatus)
	private.action("/skills/:name/draft/publish", publishDraft)
	private.action("/skills/:name/draft/discard", discardDraft)
	private.form("/skills/:name/settings", showSkillSettings, handOver)
	private.form("/skills/:name/access", showSkillSettings, setAccess)
	private.form("/skills/:name/overrides", showSkillSettings, setOverrides)
	private.form("/skills/:name/suggestions/:kind", showSkillSettings, applySuggestion)
	private.action("/skills/:name/disable", disableSkill)
	private.action("/skills/:name/enable", enableSkill)
	private.action("/skills/:name/end-runs", endRuns)
	private.action("/skills/:name/offer/accept", acceptOffer)
	private.action("/skills/:name/offer/close", closeOffer)
	private.page("/skills/:name/subscribers", showSubscribers)
	private.action("/skills/:name/subscribers/:id/:decision", decideSubscriber)
	private.taking(int64(p.settings.MaxBundleSize)).form("/publish", showPublish, publish)

	private.page("/teams/:team", inTeam(showTeam))
	private.form("/teams/:team/members", inTeam(showMembers), inTeam(invite))
	private.action("/teams/:team/members/role", inTeam(setMemberRole))
	private.action("/teams/:team/members/remove", inTeam(removeMember))
	private.action("/teams/:team/members/invitations/:id/withdraw", inTeam(withdrawInvitation))
	private.form("/teams/:team/agents", inTeam(showAgents), inTeam(createAgent))
	private.form("/teams/:team/agents/:id/settings", inTeam(showAgentSettings), inTeam(configureAgent))
	private.action("/teams/:team/agents/:id/revoke", inTeam(revokeAgent))
	private.form("/teams/:team/feed", inTeam(showFeed), inTeam(createFeedToken))
	private.action("/teams/:team/feed/:id/revoke", inTeam(revokeFeedToken))
	private.form("/teams/:team/webhooks", inTeam(showWebhooks), inTeam(addWebhook))
	private.form("/teams/:team/webhooks/:id", inTeam(showWebhook), inTeam(changeWebhook))
	private.action("/teams/:team/webhooks/:id/test", inTeam(testWebhook))
	private.action("/teams/:team/webhooks/:id/delete", inTeam(removeWebhook))
	private.page("/teams/:team/edge", inTeam(showEdge))
	private.page("/teams/:team/packs", inTeam(showPacks))
	private.form("/teams/:team/packs/new", inTeam(showNewPack), inTeam(createPack))
	private.form("/teams/:team/packs/:id", inTeam(showPack), inTeam(changePack))
	private.action("/teams/:team/packs/:id/delete", inTeam(deletePack))
	private.form("/teams/:team/secrets", inTeam(showSecrets), inTeam(setSecret))
	private.action("/teams/:team/secrets/:name/delete", inTeam(deleteSecret))
	private.form("/teams/:team/subscriptions", inTeam(showSubscriptions), inTeam(subscribeToCategory))
	private.form("/teams/:team/subscriptions/:id", inTeam(showSubscription), inTeam(changeSubscription))
	private.action("/teams/:team/subscriptions/:id/accept", inTeam(acceptPrice))
	private.action("/teams/:team/subscriptions/:id/cancel", inTeam(cancelSubscription))
	private.page("/teams/:team/billing", inTeam(showTeamBilling))
	private.page("/teams/:team/billing/statements", inTeam(showTeamStatements))
	private.page("/teams/:team/billing/statements/:month", inTeam(showStatement))
	private.page("/teams/:team/billing/earnings", inTeam(showEarnings))
	private.page("/teams/:team/billing/ledger", inTeam(showTeamLedger))

	private.page("/health", showHealth)
	private.page("/health/dependencies", showDependencies)
	private.page("/calls", showCalls)
	private.form("/calls/:id", showCall, refundCall)
	private.action("/calls/:id/cancel", cancelCall)
	private.page("/billing/statements", showMonthReview)
	private.action("/billing/statements/:month/close", closeMonth)
	private.page("/billing/corrections", showCorrections)
	private.form("/billing/corrections/adjust", showAdjust, adjust)
	private.form("/billing/corrections/refund", showRefund, refundSpan)
	private.form("/billing/proof", showProof, checkLedger)
	private.page("/billing/net", showNet)
	private.page("/billing/debts", showDebts)
	private.page("/billing/by-cost-centre", showSpendingByCostCentre)
	private.page("/billing/ledger", showLedger)
	private.form("/billing", showFinance, grant)
	private.page("/billing/export", export)
	private.form("/billing/exports", showExports, exportChosen)
	private.result("/billing/exports/schedules", exportsPath, scheduleExport)
	private.action("/billing/exports/schedules/:id/stop", unscheduleExport)
	private.result("/billing/exports/accounts", exportsPath, setJournalAccounts)
	private.page("/billing/exports/files/:id", downloadKept)

	private.page("/reports", showReports)
	private.page("/reports/:id", showReport)
	private.form("/reports/schedules/:cadence", showReportSchedule, setReportSchedule)
	private.result("/reports/schedules/:cadence/send", "/reports", sendReport)

	private.form("/teams/:team/billing/exports", inTeam(showExports), inTeam(exportChosen))

	private.page("/billing/budgets", showBudgets)
	private.form("/billing/budgets/cost-centres", showCostCentres, setCostCentre)
	private.taking(sheet.MaxBytes).form("/billing/budgets/imports", showBudgetImports, previewBudgetImport)
	private.page("/billing/budgets/imports/template", downloadBudgetTemplate)
	private.form("/billing/budgets/imports/:id", showBudgetImport, applyBudgetImport)
	private.form("/teams/:team/billing/budget", inTeam(showTeamBudget), inTeam(setBudgetTerms))
	private.action("/teams/:team/billing/budget/grant", inTeam(grantToTeam))
	private.action("/teams/:team/billing/budget/requests", inTeam(requestBudget))
	private.action("/teams/:team/billing/budget/requests/:id/approve", inTeam(approveBudget))
	private.action("/teams/:team/billing/budget/requests/:id/decline", inTeam(declineBudget))
	private.action("/teams/:team/billing/budget/requests/:id/withdraw", inTeam(withdrawBudgetRequest))
	private.form("/teams/:team/billing/caps", inTeam(showCaps), inTeam(setCap))
	private.action("/teams/:team/billing/caps/remove", inTeam(removeCap))

	private.form("/admin/teams", showTeams, createTeam)
	private.form("/admin/reviews", showReviews, curate)
	private.form("/admin/reviews/waivers", showWaivers, waive)
	private.action("/admin/reviews/waivers/:id/withdraw", withdrawWaiver)
	private.form("/admin/secrets", showKeysAndFolders, grantFolder)
	private.action("/admin/secrets/rotate", rotateSecrets)
	private.action("/admin/secrets/withdraw", withdrawFolder)
	private.page("/admin/jobs", showJobs)
	private.action("/admin/jobs/:id/retry", retryQueuedJob)
	private.form("/admin/settings", showSettings, saveSettings)
	private.form("/admin/settings/weights", showSettings, saveWeights)

	mountImports(public, private)
	mountSources(public, private)
	mountRoles(public, private)
	mountSignOn(public, private)
	mountAccounts(public, private)
	mountAudit(public, private)
	mountPrivacy(public, private)
	mountAdoption(public, private)
	mountRuns(public, private)
}
