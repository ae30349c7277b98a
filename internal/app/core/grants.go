package core

import (
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// rolesLock orders every change to who holds what. It is one lock, so that no order of taking it can deadlock.
const rolesLock = "administrators"

// Granter waits for other changes to roles, and returns the actor as they are then: someone who was
// demoted while their request was on its way gives nothing. Call it before reading the roles to be changed.
func (ch *Change) Granter() (authz.Actor, error) {
	if ch.granter != nil && ch.granter.UserID == ch.Actor.UserID {
		return *ch.granter, nil
	}
	if err := ch.Lock(rolesLock); err != nil || ch.Actor.UserID == 0 {
		return ch.Actor, err
	}
	granter, err := personByID(ch.Tx, ch.Actor.UserID)
	if err == nil {
		ch.granter = &granter
	}
	return granter, err
}

// MayGrant refuses unless the role exists for that kind of target, and the actor holds all of it there.
// The organisation role "" is none, which anyone may give. Taking a role away needs the same check.
func (ch *Change) MayGrant(role string, target authz.Target) error {
	granter, err := ch.Granter()
	if err != nil {
		return err
	}
	return ch.mayGrant(granter, role, target)
}

func (ch *Change) mayGrant(granter authz.Actor, name string, target authz.Target) error {
	kind := authz.ForTeams
	if target == authz.Org() {
		if kind = authz.ForOrg; name == "" {
			return nil
		}
	}
	role, err := ch.core.Policy.Role(ch.Tx, name)
	if fault.Is(err, fault.NotFound) || err == nil && (role.Kind != kind || role.Name != name) {
		return ch.noSuchRole(kind)
	} else if err != nil {
		return err
	}
	if lacking := ch.core.Policy.Lacks(granter, role, target); len(lacking) > 0 {
		return fault.New(fault.Forbidden, "Only someone who holds all of the role %s can give it or take it away. You may not %s.", name, lacking[0].Phrase()).At("role")
	}
	return nil
}

func (ch *Change) noSuchRole(kind authz.Kind) error {
	names, err := ch.core.Policy.RoleNames(ch.Tx, kind)
	if err != nil {
		return err
	}
	if kind == authz.ForOrg {
		return fault.Field("role", "An organisation role is one of %s, or none.", strings.Join(names, ", "))
	}
	return fault.Field("role", "A team role is one of %s.", strings.Join(names, ", "))
}

// MayActFor refuses unless the actor holds all that a person does, or would if active. It guards whatever
// opens or shuts another's account: a token, deactivation and its undoing.
func (ch *Change) MayActFor(user identity.User) error {
	granter, err := ch.Granter()
	if err != nil {
		return err
	}
	return ch.mayActFor(granter, user.ID)
}

// MayReplacePassword is MayActFor for a password link.
func (ch *Change) MayReplacePassword(user identity.User) error {
	granter, err := ch.Granter()
	if err != nil {
		return err
	}
	return ch.mayReplacePassword(granter, user)
}

// mayReplacePassword leaves those who use single sign-on to administrators: their next sign-in can give
// them any role, which whoever chose their password would then hold.
func (ch *Change) mayReplacePassword(granter authz.Actor, user identity.User) error {
	signsOn, err := identity.SignsOn(ch.Tx, user.ID)
	if err != nil {
		return err
	}
	if signsOn && granter.Role != authz.Admin {
		return fault.New(fault.Forbidden, "%s uses single sign-on, so only an administrator can make them a password link.", user.Email)
	}
	return ch.mayActFor(granter, user.ID)
}

func (ch *Change) mayActFor(granter authz.Actor, userID int64) error {
	if granter.Role == authz.Admin || granter.UserID == userID {
		return nil
	}
	user, err := identity.UserByID(ch.Tx, userID)
	if err != nil {
		return err
	}
	person, err := withRoles(ch.Tx, user)
	if err != nil {
		return err
	}
	stronger := func(role string, err error) error {
		if err != nil && !fault.Is(err, fault.Forbidden) {
			return err
		}
		return fault.New(fault.Forbidden, "%s holds the role %s, and you do not hold all of it. Ask an administrator.", user.Email, role)
	}
	if err := ch.mayGrant(granter, person.Role, authz.Org()); err != nil {
		return stronger(person.Role, err)
	}
	for _, seat := range person.Teams {
		if err := ch.mayGrant(granter, seat.Role, authz.Team(seat.TeamID)); err != nil {
			return stronger(seat.Role+" in "+seat.Name, err)
		}
	}
	for _, name := range person.Named {
		if !slices.Contains(granter.Named, name) {
			return stronger(name, nil)
		}
	}
	return nil
}

// MayUseLink refuses an invitation or password link that its maker could not make now: they may have
// lost a role since, or what the link opens may have grown.
func (ch *Change) MayUseLink(link identity.Link) error {
	if link.CreatedBy == 0 {
		return nil
	}
	maker, err := personByID(ch.Tx, link.CreatedBy)
	if err != nil {
		return err
	}
	if err = ch.mayMakeLink(maker, link); fault.Is(err, fault.Forbidden) {
		return fault.New(fault.Forbidden, "Whoever made this link can no longer give what it opens. Ask for a new one.")
	}
	return err
}

func (ch *Change) mayMakeLink(maker authz.Actor, link identity.Link) error {
	if link.Purpose == identity.Invitation {
		team := authz.Team(*link.TeamID)
		if err := ch.core.Authorize(maker, authz.ManageMembers, team); err != nil {
			return err
		}
		return ch.mayGrant(maker, link.Role, team)
	}
	if err := ch.core.Authorize(maker, authz.ManagePeople, authz.Org()); err != nil && maker.Email != link.Email {
		return err
	}
	user, err := identity.UserByEmail(ch.Tx, link.Email)
	if err != nil {
		return err
	}
	return ch.mayReplacePassword(maker, user)
}

// KeepAdministrator refuses if the person is the last active administrator. Call it before they stop being one.
// The operator is no person, and counts only while it has a token.
func (ch *Change) KeepAdministrator(leavingUserID int64) error {
	last, err := ch.isLast(leavingUserID, `SELECT id, email FROM users u WHERE role = ? AND deactivated_at IS NULL
		AND (email <> ? OR EXISTS (SELECT FROM credentials WHERE user_id = u.id AND expires_at IS NULL)) LIMIT 2`, authz.Admin, identity.OperatorEmail)
	if err != nil || last == "" {
		return err
	}
	return fault.New(fault.Conflict, "%s is the last administrator. Make another one first.", last).At("role")
}

// KeepOwner refuses if the person is the team's last active owner. Call it before they stop being one.
func (ch *Change) KeepOwner(teamID, leavingUserID int64) error {
	last, err := ch.isLast(leavingUserID, `SELECT u.id, u.email FROM memberships m JOIN users u ON u.id = m.user_id
		WHERE m.team_id = ? AND m.role = ? AND u.deactivated_at IS NULL LIMIT 2`, teamID, authz.Owner)
	if err != nil || last == "" {
		return err
	}
	team, err := identity.TeamByID(ch.Tx, teamID)
	if err != nil {
		return err
	}
	return fault.New(fault.Conflict, "%s is the last owner of %s. Make another owner first.", last, team.Name).At("role")
}

// isLast returns the person's address if the query finds them and nobody else.
func (ch *Change) isLast(userID int64, query string, args ...any) (email string, err error) {
	if err := ch.Lock(rolesLock); err != nil {
		return "", err
	}
	var holders []identity.User
	if err := ch.Raw(query, args...).Scan(&holders).Error; err != nil || len(holders) != 1 || holders[0].ID != userID {
		return "", err
	}
	return holders[0].Email, nil
}
