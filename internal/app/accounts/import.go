package accounts

import (
	"cmp"
	"context"
	"errors"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/text"
)

const (
	maxFileName   = 120
	listedImports = 20
)

var errRehearsed = errors.New("the rehearsal is over")

// PreviewImport reads a CSV file or a workbook of people and memberships, and keeps its plan. It changes nobody:
// the plan is carried out and rolled back, so that a preview is refused for all that an apply would be.
func (s *Service) PreviewImport(ctx context.Context, actor authz.Actor, fileName string, data []byte) (i identity.PeopleImport, err error) {
	if err := s.Authorize(actor, authz.ManagePeople, authz.Org()); err != nil {
		return i, err
	}
	file, err := readRoster(data)
	if err != nil {
		return i, err
	}
	problems := rowProblems{}
	i = identity.PeopleImport{FileName: text.Clip(cmp.Or(fileName, "Upload"), maxFileName), CreatedAt: s.Clock.Now()}
	if i.Plan, err = planImport(s.DB.Read(ctx), file, problems); err != nil {
		return i, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		_, err := s.carryOut(ch, i.Plan, problems)
		return cmp.Or(err, errRehearsed)
	})
	if !errors.Is(err, errRehearsed) {
		return i, err
	}
	if err := problems.refusal(fault.InvalidRequest, ""); err != nil {
		return i, err
	}
	err = identity.SaveImport(s.DB.Read(ctx), &i)
	return i, err
}

// Import returns a preview, or an import that was applied.
func (s *Service) Import(ctx context.Context, actor authz.Actor, id int64) (identity.PeopleImport, error) {
	if err := s.Authorize(actor, authz.ManagePeople, authz.Org()); err != nil {
		return identity.PeopleImport{}, err
	}
	return identity.ImportByID(s.DB.Read(ctx), id, s.Clock.Now())
}

// Imports lists the latest, newest first.
func (s *Service) Imports(ctx context.Context, actor authz.Actor) ([]identity.PeopleImport, error) {
	if err := s.Authorize(actor, authz.ManagePeople, authz.Org()); err != nil {
		return nil, err
	}
	return identity.LatestImports(s.DB.Read(ctx), listedImports, s.Clock.Now())
}

// ApplyImport does exactly what a preview showed, once. If it no longer can, it does nothing.
// With welcome, each new person is mailed a link to choose a password.
func (s *Service) ApplyImport(ctx context.Context, actor authz.Actor, id int64, welcome bool) (i identity.PeopleImport, err error) {
	if err := s.Authorize(actor, authz.ManagePeople, authz.Org()); err != nil {
		return i, err
	}
	if welcome && s.CheckResets(ctx) != nil {
		return i, fault.New(fault.Conflict, "No links can be mailed without a mail server, or while passwords are off. Nothing was applied.").At("mail_links")
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if i, err = identity.ImportByID(ch.Tx, id, ch.Now); err != nil {
			return err
		}
		if i.AppliedAt != nil {
			return fault.New(fault.Conflict, "This import was already applied, so nothing more was done.")
		}
		problems := rowProblems{}
		users, err := s.carryOut(ch, i.Plan, problems)
		if err := cmp.Or(err, problems.refusal(fault.Conflict, "Nothing was applied. ")); err != nil {
			return err
		}
		for _, person := range i.Plan.People {
			if welcome && person.New {
				if err := ch.Enqueue(PasswordMail{UserID: users[person.Email].ID, InvitedBy: actor.UserID, AskedAt: ch.Now}); err != nil {
					return err
				}
			}
		}
		if err := i.MarkApplied(ch.Tx, ch.Now); err != nil {
			return err
		}
		made, changed := i.Plan.Count()
		return ch.Audit(audit.Event{Action: "user.import", Target: i.FileName, After: audit.Fields{"import": id, "made": made, "changed": changed, "mail_links": welcome}})
	})
	return i, err
}
