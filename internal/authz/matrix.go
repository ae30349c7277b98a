package authz

import (
	"maps"
	"slices"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

var shippedDescriptions = map[string]string{
	Admin:      "May do everything, in every team.",
	Finance:    "Grants budgets, corrects charges and closes each month.",
	Auditor:    "Reads the audit log, calls, billing and roles. Changes nothing.",
	Curator:    "Reviews listings and keeps the catalogue in order.",
	Owner:      "Runs a team and decides who is in it.",
	Maintainer: "Publishes, subscribes and makes agents.",
	Member:     "Tries skills and reads the team's calls.",
}

// reserved actions are in no custom role. The first two let their holder act as anyone; the rest are not given by a person's role.
var reserved = []Action{ManageAccount, ManageSignOn, ReadCatalog, ReadOwnCalls, ReportUsage, RunEdge}

// needs are the actions without which another has no page, or would give more than its holder has.
var needs = map[Action][]Action{
	ManageAgents:  {Call, ReadUnlisted},
	ManagePeople:  {ReadPeople},
	ReadPeople:    {ReadTeam},
	ReadBilling:   {ReadTeam, ReadCalls},
	Call:          {ReadTeam},
	ManageKeys:    {GrantFolders},
	ManageRoles:   {ReadRoles},
	ManageMembers: {ReadTeam},
	ManageReports: {ReadReports},
	ManageAlerts:  {ReadAlerts},
	RetryJobs:     {ReadJobs},
	ReadResults:   {ReadCalls},
	ApproveRuns:   {ReadCalls, ReadResults},
	ResumeRuns:    {ReadCalls},
	Publish:       {ReadUnlisted},
	Release:       {ReadUnlisted, ReadTeam},
	Grant:         {ReadBilling},
	ManageBudgets: {ReadBilling},
	RequestBudget: {ReadBilling},
	ManageCaps:    {ReadBilling},
	Correct:       {ReadBilling},
	CloseMonth:    {ReadBilling, VerifyLedger},
	ManageExports: {ReadBilling},
}

// Area is a heading in the matrix of permissions.
type Area struct {
	Name    string
	Actions []Action
}

// areas sort actions by the first part of their names. The last takes the rest.
var areas = []struct{ name, prefixes string }{
	{"Skills", "catalog skill reviews subscriptions subscribers"},
	{"Calls and health", "calls runs alerts reports usage adoption"},
	{"Money", "billing budgets caps ledger exports"},
	{"Teams", "team members agents secrets feed webhooks"},
	{"Administration", ""},
}

// Actions returns every action, by name.
func Actions() []Action { return slices.Sorted(maps.Keys(phrases)) }

// Areas sorts actions under headings, and leaves out the empty ones.
func Areas(actions []Action) []Area {
	sorted := make([]Area, len(areas))
	for _, action := range actions {
		prefix, _, _ := strings.Cut(string(action), ".")
		i := 0
		for i < len(areas)-1 && !slices.Contains(strings.Fields(areas[i].prefixes), prefix) {
			i++
		}
		sorted[i] = Area{areas[i].name, append(sorted[i].Actions, action)}
	}
	return slices.DeleteFunc(sorted, func(a Area) bool { return a.Name == "" })
}

// Phrase completes the sentence "They may …". It is empty for an unknown action.
func (a Action) Phrase() string { return phrases[a] }

// Needs returns the actions that a custom role must have along with this one.
func (a Action) Needs() []Action { return needs[a] }

// Offered returns the actions that a custom role can have. A team role can have what a team's owner has.
func (p *Policy) Offered(kind Kind) []Action {
	return slices.DeleteFunc(Actions(), func(action Action) bool {
		return kind == Named || slices.Contains(reserved, action) || kind == ForTeams && p.rule(question{kind: ForTeams, role: Owner, action: action}) == ""
	})
}

// CleanActions checks a custom role's actions, and sorts them.
func (p *Policy) CleanActions(kind Kind, actions []Action) ([]Action, error) {
	if kind != ForOrg && kind != ForTeams && kind != Named {
		return nil, fault.Field("kind", "A role's kind is org, team or named.")
	}
	actions = slices.Compact(append([]Action{}, slices.Sorted(slices.Values(actions))...))
	offered := p.Offered(kind)
	for _, action := range actions {
		switch {
		case action.Phrase() == "":
			return nil, fault.Field("permissions", "There is no permission %q.", text.Clip(string(action), maxRoleName))
		case kind == Named:
			return nil, fault.Field("permissions", "A named role has no permissions. It only opens the skills whose allowed_roles name it.")
		case slices.Contains(reserved, action):
			return nil, fault.Field("permissions", "No custom role can have %s.", action)
		case !slices.Contains(offered, action):
			return nil, fault.Field("permissions", "%s holds for the whole organisation, so a team role cannot have it.", action)
		}
		for _, needed := range action.Needs() {
			if !slices.Contains(actions, needed) {
				return nil, fault.Field("permissions", "A role that may %s (%s) must also have %s.", action.Phrase(), action, needed)
			}
		}
	}
	if kind == ForTeams && !slices.Contains(actions, ReadTeam) {
		return nil, fault.Field("permissions", "Everyone in a team reads its pages, so a team role must have %s.", ReadTeam)
	}
	if kind == ForOrg && len(actions) == 0 {
		return nil, fault.Field("permissions", "Choose at least one permission. A role that only opens skills is a named role.")
	}
	return actions, nil
}

// Lacks returns the actions of a role that the actor may not take there. Only an administrator holds all of admin.
func (p *Policy) Lacks(actor Actor, role Role, target Target) []Action {
	return slices.DeleteFunc(slices.Clone(role.Actions), func(action Action) bool { return p.Allows(actor, action, target) })
}

func (p *Policy) describeShipped(kind Kind, names []string) {
	for _, name := range names {
		actions := slices.DeleteFunc(Actions(), func(action Action) bool { return p.rule(question{kind: kind, role: name, action: action}) == "" })
		p.shipped = append(p.shipped, Role{Name: name, Kind: kind, Description: shippedDescriptions[name], Actions: actions})
	}
}
