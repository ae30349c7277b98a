package authz

import (
	"slices"
	"strconv"
)

// The shipped roles.
const (
	Admin   = "admin"
	Finance = "finance"
	Auditor = "auditor"
	Curator = "curator"

	Owner      = "owner"
	Maintainer = "maintainer"
	Member     = "member"

	// AgentRole is every agent's role in its team.
	AgentRole = "agent"
)

// The roles of each kind, most powerful first.
var (
	OrgRoles  = []string{Admin, Finance, Auditor, Curator}
	TeamRoles = []string{Owner, Maintainer, Member}
)

// Actor is whoever is asking: a person, an agent, or the server itself. The zero value may do nothing.
type Actor struct {
	UserID  int64
	AgentID int64
	Name    string
	Email   string
	// Role is the organisation role, if any.
	Role  string
	Teams []Seat
	// Custom is what their custom roles allow, and Named their own named roles. Equip fills both.
	Custom []CustomRole
	Named  []string
	// CredentialID is the key or token that the request came with. It is zero for a session.
	CredentialID int64
	// Address is where the request came from, for the audit log.
	Address string
	// ToolMode is how an agent sees its skills over MCP: "all" or "search". It is empty for a person.
	ToolMode string
	// MaxResultChars and MaxResultItems are an agent's size budget for a result. 0 is no limit.
	MaxResultChars, MaxResultItems int
}

// Seat is a role in one team.
type Seat struct {
	TeamID int64
	Slug   string
	Name   string
	Role   string
}

// System is the server acting for itself, as in a scheduled job.
func System() Actor { return Actor{Name: "Skillyard", Role: Admin} }

// Skill is a skill that calls another, with the rights of one of its team's agents.
func Skill(name string, teamID int64) Actor {
	return Actor{Name: name, Teams: []Seat{{TeamID: teamID, Role: AgentRole}}}
}

// Program reports whether the actor is an agent or a skill, and so in exactly one team.
func (a Actor) Program() bool { return len(a.Teams) == 1 && a.Teams[0].Role == AgentRole }

// ID names the actor in records: "agent:7", "user:a@example.com", "skill:name" or "system".
func (a Actor) ID() string {
	switch {
	case a.AgentID != 0:
		return "agent:" + strconv.FormatInt(a.AgentID, 10)
	case a.UserID != 0:
		return "user:" + a.Email
	case a.Program():
		return "skill:" + a.Name
	}
	return "system"
}

// SeatIn returns the actor's seat in a team.
func (a Actor) SeatIn(teamID int64) (Seat, bool) {
	i := slices.IndexFunc(a.Teams, func(s Seat) bool { return s.TeamID == teamID })
	if i < 0 {
		return Seat{}, false
	}
	return a.Teams[i], true
}

// Target is what an action is taken on. The zero value is the organisation as a whole.
type Target struct{ teamID, userID int64 }

// Org is the organisation as a whole.
func Org() Target { return Target{} }

// Team is one team and what it owns.
func Team(id int64) Target { return Target{teamID: id} }

// Person is one person's account.
func Person(id int64) Target { return Target{userID: id} }

// Scope is the teams in which an actor may take some action.
type Scope struct {
	All     bool
	TeamIDs []int64
}

// Has reports whether the team is in scope.
func (s Scope) Has(teamID int64) bool { return s.All || slices.Contains(s.TeamIDs, teamID) }

// Empty reports whether no team is in scope.
func (s Scope) Empty() bool { return !s.All && len(s.TeamIDs) == 0 }
