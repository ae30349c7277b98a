package accounts

import (
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// importStep is one change that a row asks for.
type importStep struct {
	row int
	run func() error
}

// carryOut makes a plan's changes, and returns its people by address. Administrators and owners
// step down last, so that a file may name their successors in any row.
func (s *Service) carryOut(ch *core.Change, plan identity.ImportPlan, problems rowProblems) (map[string]identity.User, error) {
	granter, err := ch.Granter()
	if err != nil {
		return nil, err
	}
	users := map[string]identity.User{}
	var first, last []importStep
	add := func(stepsDown bool, row int, run func() error) {
		if stepsDown {
			last = append(last, importStep{row, run})
		} else {
			first = append(first, importStep{row, run})
		}
	}
	for _, person := range plan.People {
		if !person.Changes() {
			continue
		}
		user, err := importAccount(ch, person)
		if err != nil {
			if err := problems.add(person.Row, err); err != nil {
				return nil, err
			}
			continue
		}
		users[person.Email] = user
		if user.Role != person.Role {
			add(user.Role == authz.Admin, person.Row, func() error { return giveRole(ch, user, person.Role) })
		}
		for _, seat := range person.Seats {
			if seat.Before != seat.After {
				add(seat.Before == authz.Owner, seat.Row, func() error { return s.importSeat(ch, granter, user, seat) })
			}
		}
	}
	for _, step := range slices.Concat(first, last) {
		if err := problems.add(step.row, step.run()); err != nil {
			return nil, err
		}
	}
	return users, nil
}

func changedSincePreview(email string) error {
	return fault.New(fault.Conflict, "%s has been changed since the preview. Upload the file again.", email)
}

// importAccount makes or renames a person.
func importAccount(ch *core.Change, person identity.PlannedPerson) (identity.User, error) {
	user, err := identity.UserByEmail(ch.Tx, person.Email)
	switch {
	case err != nil && !fault.Is(err, fault.NotFound):
		return user, err
	case person.New != (user.ID == 0) || user.Name != person.NameBefore || user.Role != person.RoleBefore || user.DeactivatedAt != nil:
		return user, changedSincePreview(person.Email)
	case person.New && person.Name == "":
		return user, fault.Field("name", "%s has no account yet, so the file must give a name.", person.Email)
	case person.New:
		if err := ch.MayGrant(person.Role, authz.Org()); err != nil {
			return user, err
		}
		user = identity.User{Email: person.Email, Name: person.Name, Role: person.Role, CreatedAt: ch.Now}
		if err := identity.CreateUser(ch.Tx, &user); err != nil {
			return user, err
		}
		return user, ch.Audit(userCreated(user))
	case person.Name == user.Name:
		return user, nil
	}
	if err := ch.MayActFor(user); err != nil {
		return user, err
	}
	if err := identity.Rename(ch.Tx, user.ID, person.Name); err != nil {
		return user, err
	}
	return user, ch.Audit(audit.Event{Action: "user.rename", Target: user.Email, Before: audit.Fields{"name": user.Name}, After: audit.Fields{"name": person.Name}})
}

func giveRole(ch *core.Change, user identity.User, role string) error {
	for _, either := range []string{role, user.Role} {
		if err := ch.MayGrant(either, authz.Org()); err != nil {
			return err
		}
	}
	if role != authz.Admin {
		if err := ch.KeepAdministrator(user.ID); err != nil {
			return err
		}
	}
	return changeRole(ch, user, role)
}

func (s *Service) importSeat(ch *core.Change, granter authz.Actor, user identity.User, seat identity.PlannedSeat) error {
	if err := s.Authorize(granter, authz.ManageMembers, authz.Team(seat.TeamID)); err != nil {
		return err
	}
	team, err := identity.TeamByID(ch.Tx, seat.TeamID)
	if err != nil {
		return err
	}
	if err := team.CheckOpen(); err != nil && seat.After != "" {
		return err
	}
	role, err := identity.RoleInTeam(ch.Tx, team.ID, user.ID)
	if err != nil {
		return err
	}
	if role != seat.Before {
		return changedSincePreview(user.Email)
	}
	return changeSeat(ch, user, team, seat.Before, seat.After)
}
