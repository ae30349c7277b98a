package authz

// Action is something that the rules in policies/ can allow.
type Action string

// Every action. One that no rule names is left to administrators.
const (
	ReadCatalog         Action = "catalog.read"
	ReadUnlisted        Action = "catalog.read_unlisted"
	ReadDemand          Action = "catalog.read_demand"
	ReadSource          Action = "skill.read_source"
	Curate              Action = "catalog.curate"
	ManageAccount       Action = "account.manage"
	ReadPeople          Action = "people.read"
	ManagePeople        Action = "people.manage"
	CreateTeam          Action = "team.create"
	ReadTeam            Action = "team.read"
	ManageMembers       Action = "members.manage"
	ManageAgents        Action = "agents.manage"
	ManageFeed          Action = "feed.manage"
	ManageSecrets       Action = "secrets.manage"
	ManageWebhooks      Action = "webhooks.manage"
	ManageSources       Action = "sources.manage"
	ReadJobs            Action = "jobs.read"
	RetryJobs           Action = "jobs.retry"
	ManageKeys          Action = "keys.manage"
	GrantFolders        Action = "folders.grant"
	Publish             Action = "skill.publish"
	Release             Action = "skill.release"
	ReadAlerts          Action = "alerts.read"
	ManageAlerts        Action = "alerts.manage"
	Call                Action = "skill.call"
	ManageSubscriptions Action = "subscriptions.manage"
	ManageSubscribers   Action = "subscribers.manage"
	Review              Action = "skill.review"
	AnswerReviews       Action = "reviews.answer"
	ReadCalls           Action = "calls.read"
	ReadOwnCalls        Action = "calls.read_own"
	ReadResults         Action = "calls.read_results"
	CancelCalls         Action = "calls.cancel"
	ApproveRuns         Action = "runs.approve"
	ResumeRuns          Action = "runs.resume"
	ReadBilling         Action = "billing.read"
	Grant               Action = "billing.grant"
	ManageBudgets       Action = "budgets.manage"
	RequestBudget       Action = "budgets.request"
	ManageCaps          Action = "caps.manage"
	Correct             Action = "billing.correct"
	CloseMonth          Action = "billing.close"
	VerifyLedger        Action = "ledger.verify"
	ManageExports       Action = "exports.manage"
	ReadReports         Action = "reports.read"
	ManageReports       Action = "reports.manage"
	ReadAudit           Action = "audit.read"
	ManageSettings      Action = "settings.manage"
	ManageRoles         Action = "roles.manage"
	ReadRoles           Action = "roles.read"
	ManageSignOn        Action = "sign_on.manage"
	ArchiveTeam         Action = "team.archive"
	ManagePrivacy       Action = "privacy.manage"
	ErasePayloads       Action = "privacy.erase"
	ReportUsage         Action = "usage.report"
	RunEdge             Action = "edge.run"
	ReadAdoption        Action = "adoption.read"
	ManageOutsideTools  Action = "adoption.manage"
)

// phrases complete the sentence "You may not …".
var phrases = map[Action]string{
	ReadCatalog:         "read the catalogue",
	ReadUnlisted:        "read this team's drafts and unlisted skills",
	ReadDemand:          "read what teams searched for and did not find",
	ReadSource:          "read this skill's files",
	Curate:              "review listings, waive findings or hide reviews",
	ManageAccount:       "manage this person's tokens or password",
	ReadPeople:          "list people",
	ManagePeople:        "make people or give organisation roles",
	CreateTeam:          "make teams",
	ReadTeam:            "read this team's pages",
	ManageMembers:       "manage this team's members",
	ManageAgents:        "manage this team's agents",
	ManageFeed:          "make or revoke this team's feed tokens",
	ManageSecrets:       "manage this team's settings and secrets",
	ManageWebhooks:      "manage this team's webhooks",
	ManageSources:       "manage this team's linked sources",
	ReadJobs:            "read how the servers' jobs are doing",
	RetryJobs:           "retry queued work",
	ManageKeys:          "manage the keys that seal secrets",
	GrantFolders:        "grant folders to skills",
	Publish:             "publish for this team",
	Release:             "release this team's skills",
	ReadAlerts:          "read this team's alerts",
	ManageAlerts:        "answer this team's alerts or change their rules",
	Call:                "call skills as this team",
	ManageSubscriptions: "manage this team's subscriptions",
	ManageSubscribers:   "decide who subscribes to this team's skills",
	Review:              "review skills for this team",
	AnswerReviews:       "answer reviews of this team's skills",
	ReadCalls:           "read this team's calls",
	ReadOwnCalls:        "read your own calls",
	ReadResults:         "read the results of this team's calls",
	CancelCalls:         "cancel the pending calls that others of this team made",
	ApproveRuns:         "answer approvals that ask for a role which you do not hold",
	ResumeRuns:          "resume this team's paused runs",
	ReadBilling:         "read this team's billing",
	Grant:               "grant budgets",
	ManageBudgets:       "set allowances, credit limits or cost centres",
	RequestBudget:       "ask for more budget for this team",
	ManageCaps:          "set this team's monthly caps",
	Correct:             "refund calls or adjust costs",
	CloseMonth:          "close a month",
	VerifyLedger:        "verify the ledger",
	ManageExports:       "schedule exports or set the journal's accounts",
	ReadReports:         "read these reports",
	ManageReports:       "schedule or send these reports",
	ReadAudit:           "read the audit log",
	ManageSettings:      "change the installation's settings",
	ManageRoles:         "make roles, grant named roles or set which data a team may use",
	ReadRoles:           "read the roles, or ask why someone else may do something",
	ManageSignOn:        "set up single sign-on",
	ArchiveTeam:         "archive or restore teams",
	ManagePrivacy:       "set how long payloads are kept",
	ErasePayloads:       "erase an end user's payloads from this team's calls",
	ReportUsage:         "report this team's use of outside tools",
	RunEdge:             "run this team's skills on a device",
	ReadAdoption:        "read the overview of adoption and the tools that could be published",
	ManageOutsideTools:  "link this team's outside tools to skills, or forget them",
}
