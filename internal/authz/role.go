package authz

import (
	"regexp"
	"slices"
	"strings"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// Kind says where a role holds.
type Kind string

// The kinds of role. A named role allows no action: it opens the skills whose allowed_roles name it.
const (
	ForOrg   Kind = "org"
	ForTeams Kind = "team"
	Named    Kind = "named"
)

const (
	maxRoleName    = 40
	maxDescription = 200
	// maxRoles keeps the matrix, and each list to choose from, on one page.
	maxRoles = 200
)

var roleName = regexp.MustCompile(`^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]*$`)

// takenNames mean something else in a rule, a form or an address.
var takenNames = slices.Concat(OrgRoles, TeamRoles, []string{AgentRole, "everyone", "self", "none", "new", "classifications"})

// Role is a name for some permissions. All kinds share one set of names, as allowed_roles does not tell them apart.
type Role struct {
	// ID is zero for a shipped role.
	ID          int64
	Name        string
	Kind        Kind
	Description string
	Actions     []Action `gorm:"serializer:json"`
}

// Shipped reports whether the role comes from policies/, and so cannot be changed.
func (r Role) Shipped() bool { return r.ID == 0 }

// Has reports whether the role allows the action.
func (r Role) Has(action Action) bool { return slices.Contains(r.Actions, action) }

// CustomRole is a role made here, as the rules that Casbin reads.
type CustomRole struct{ name, rules string }

func (r Role) compiled() CustomRole {
	var rules strings.Builder
	for _, action := range r.Actions {
		rules.WriteString("p, " + string(r.Kind) + ":" + r.Name + ", " + string(action) + "\n")
	}
	return CustomRole{r.Name, rules.String()}
}

// FoldRole gives the form in which a role's name is stored.
func FoldRole(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// CreateRole stores a role whose actions have passed Policy.CleanActions.
func CreateRole(tx db.Tx, role *Role) (err error) {
	if role.Name, err = text.Required("name", FoldRole(role.Name), maxRoleName); err != nil {
		return err
	}
	if !roleName.MatchString(role.Name) {
		return fault.Field("name", "A role's name is letters, digits, - and _, with no spaces, such as release-manager.")
	}
	if slices.Contains(takenNames, role.Name) {
		return fault.New(fault.Conflict, "The name %q is Skillyard's own. Choose another.", role.Name).At("name")
	}
	if role.Description, err = text.Optional("description", role.Description, maxDescription); err != nil {
		return err
	}
	var count int64
	if err := tx.Model(&Role{}).Count(&count).Error; err != nil {
		return err
	}
	if count >= maxRoles {
		return fault.New(fault.Conflict, "There are %d roles, which is the limit. Delete one first.", maxRoles)
	}
	if err = tx.Create(role).Error; db.IsDuplicate(err) {
		return fault.New(fault.Conflict, "There is already a role %q.", role.Name).At("name")
	}
	return err
}

// UpdateRole stores a role's description and actions. Its name and kind never change.
func UpdateRole(tx db.Tx, role *Role) (err error) {
	if role.Description, err = text.Optional("description", role.Description, maxDescription); err != nil {
		return err
	}
	return tx.Select("description", "actions").Updates(role).Error
}

// DeleteRole removes a role and, if it is a named one, its grants.
func DeleteRole(tx db.Tx, role Role) error { return tx.Delete(&role).Error }

// Roles returns every role: the shipped ones, and then the others by name.
func (p *Policy) Roles(tx db.Tx) ([]Role, error) {
	var made []Role
	err := tx.Order("name").Find(&made).Error
	return slices.Concat(p.shipped, made), err
}

// Role finds a role of any kind.
func (p *Policy) Role(tx db.Tx, name string) (role Role, err error) {
	name = FoldRole(name)
	if i := slices.IndexFunc(p.shipped, func(r Role) bool { return r.Name == name }); i >= 0 {
		return p.shipped[i], nil
	}
	if err = tx.Limit(1).Find(&role, "name = ?", name).Error; err == nil && role.ID == 0 {
		err = NoSuchRole(name)
	}
	return role, err
}

// NoSuchRole is the NOT_FOUND fault for a role's name.
func NoSuchRole(name string) error {
	return fault.New(fault.NotFound, "There is no role %q.", text.Clip(name, maxRoleName))
}

// RoleNames returns the roles of one kind that allow every one of the actions.
func (p *Policy) RoleNames(tx db.Tx, kind Kind, actions ...Action) (names []string, err error) {
	roles, err := p.Roles(tx)
	for _, role := range roles {
		if role.Kind == kind && !slices.ContainsFunc(actions, func(a Action) bool { return !role.Has(a) }) {
			names = append(names, role.Name)
		}
	}
	return names, err
}

// Equip gives a person or agent what their custom and named roles mean now, so that no decision needs a query.
func Equip(tx db.Tx, actor Actor) (Actor, error) {
	held := []string{actor.Role}
	for _, seat := range actor.Teams {
		held = append(held, seat.Role)
	}
	slices.Sort(held)
	var roles []Role
	err := tx.Order("name").Find(&roles, "name IN ? OR name IN (SELECT role FROM role_grants WHERE user_id = ? OR agent_id = ?)",
		slices.Compact(held), actor.UserID, actor.AgentID).Error
	return actor.With(roles...), err
}

// With returns the actor knowing these custom and named roles, and no others.
func (a Actor) With(roles ...Role) Actor {
	a.Custom, a.Named = nil, nil
	for _, role := range roles {
		if role.Kind == Named {
			a.Named = append(a.Named, role.Name)
		} else {
			a.Custom = append(a.Custom, role.compiled())
		}
	}
	return a
}
