package accounts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/sheet"
)

const (
	maxProblems = 50
	// noRole in a cell takes a role away, where an empty cell leaves it.
	noRole = "none"
)

// rowProblems are what is wrong with a file, by row.
type rowProblems map[int]string

// add keeps a refusal as the row's problem, and returns any other error.
func (p rowProblems) add(row int, err error) error {
	if err == nil || fault.From(err).Code == fault.Internal {
		return err
	}
	p[row] = cmp.Or(p[row], fault.From(err).Message)
	return nil
}

// refusal has a detail for each row, and is nil if all are right.
func (p rowProblems) refusal(code fault.Code, opening string) error {
	rows := slices.Sorted(maps.Keys(p))
	if len(rows) == 0 {
		return nil
	}
	var details []fault.Detail
	for _, row := range rows[:min(len(rows), maxProblems)] {
		details = append(details, fault.Detail{Path: fmt.Sprintf("/rows/%d", row), Message: fmt.Sprintf("Row %d: %s", row, p[row])})
	}
	refusal := fault.New(code, "%s%s", opening, details[0].Message)
	if refusal.Details = details; len(rows) > 1 {
		refusal.Message += fmt.Sprintf(" In all, %d rows are wrong.", len(rows))
	}
	return refusal
}

// planner reads a file against the people and teams as they stand.
type planner struct {
	*roster
	tx     db.Tx
	teams  map[string][]identity.Team
	people map[string]*draft
}

// draft is a person's plan so far, with the rows that gave their name and their role.
type draft struct {
	identity.PlannedPerson
	userID           int64
	nameRow, roleRow int
}

func planImport(tx db.Tx, file *roster, problems rowProblems) (plan identity.ImportPlan, err error) {
	p := planner{roster: file, tx: tx, teams: map[string][]identity.Team{}, people: map[string]*draft{}}
	var teams []identity.Team
	if err := tx.Find(&teams).Error; err != nil {
		return plan, err
	}
	for _, team := range teams {
		key := folded(tidy(team.Name))
		p.teams[key] = append(p.teams[key], team)
	}
	for _, team := range teams {
		p.teams[team.Slug] = []identity.Team{team}
	}
	for _, row := range file.rows {
		if err := problems.add(row.Number, p.read(row)); err != nil {
			return plan, err
		}
	}
	for _, person := range p.people {
		plan.People = append(plan.People, person.PlannedPerson)
	}
	slices.SortFunc(plan.People, func(a, b identity.PlannedPerson) int { return a.Row - b.Row })
	plan.Ignored = p.ignored
	return plan, nil
}

func (p *planner) read(row sheet.Row) error {
	if p.overflows(row) {
		return fault.Field("file", "It has more cells than the header. Put a name that holds a comma in quotation marks.")
	}
	person, err := p.person(row)
	if err != nil || person == nil {
		return err
	}
	if name := cmp.Or(p.cell(row, nameColumn), tidy(p.cell(row, firstNameColumn)+" "+p.cell(row, lastNameColumn))); name != "" {
		if person.nameRow != 0 && name != person.Name {
			return fault.Field("name", "Row %d gives %s another name.", person.nameRow, person.Email)
		}
		person.Name, person.nameRow = name, row.Number
	}
	if typed := p.cell(row, orgRoleColumn); typed != "" {
		if person.roleRow != 0 && roleNamed(typed) != person.Role {
			return fault.Field("role", "Row %d gives %s another organisation role.", person.roleRow, person.Email)
		}
		person.Role, person.roleRow = roleNamed(typed), row.Number
	}
	return p.readSeat(row, person)
}

// person is nil for someone who is deactivated: a list from elsewhere must not bring them back.
func (p *planner) person(row sheet.Row) (*draft, error) {
	email, err := identity.CleanEmail(p.cell(row, emailColumn))
	if err != nil || p.people[email] != nil {
		return p.people[email], err
	}
	user, err := identity.UserByEmail(p.tx, email)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return nil, err
	}
	if user.DeactivatedAt != nil {
		p.ignored = append(p.ignored, fmt.Sprintf("row %d, as %s is deactivated", row.Number, email))
		return nil, nil
	}
	p.people[email] = &draft{userID: user.ID, PlannedPerson: identity.PlannedPerson{
		Row: row.Number, Email: email, New: user.ID == 0, NameBefore: user.Name, Name: user.Name, RoleBefore: user.Role, Role: user.Role,
	}}
	return p.people[email], nil
}

func (p *planner) readSeat(row sheet.Row, person *draft) (err error) {
	named, role := p.cell(row, teamColumn), p.cell(row, teamRoleColumn)
	teams := p.teams[folded(named)]
	switch {
	case named == "" && role == "":
		return nil
	case named == "":
		return fault.Field("team", "It has the team role %.40q and no team. A role in the organisation goes in a column named organisation role.", role)
	case len(teams) == 0:
		return fault.Field("team", "There is no team %.64q. Make it first. Each row names one team, by its slug or name.", named)
	case len(teams) > 1:
		return fault.Field("team", "Several teams are named %.64q. Give the slug.", named)
	}
	seat := identity.PlannedSeat{Row: row.Number, TeamID: teams[0].ID, Slug: teams[0].Slug, Name: teams[0].Name}
	if seat.Before, err = identity.RoleInTeam(p.tx, seat.TeamID, person.userID); err != nil {
		return err
	}
	seat.After = roleNamed(cmp.Or(role, seat.Before, authz.Member))
	for _, earlier := range person.Seats {
		if earlier.TeamID == seat.TeamID && earlier.After != seat.After {
			return fault.Field("role", "Row %d gives %s another role in %s.", earlier.Row, person.Email, seat.Name)
		} else if earlier.TeamID == seat.TeamID {
			return nil
		}
	}
	person.Seats = append(person.Seats, seat)
	return nil
}

func roleNamed(typed string) string {
	if role := folded(typed); role != noRole {
		return role
	}
	return ""
}

// folded drops case, and the full width of letters typed with a Chinese keyboard.
func folded(s string) string { return strings.ToLower(norm.NFKC.String(s)) }
