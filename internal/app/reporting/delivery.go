package reporting

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"skillyard/internal/app/accounts"
	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// Delivery is a queued job: one report for one person. It holds no contents, so that a mail which
// has to wait shows only what its reader may see when it leaves.
type Delivery struct {
	MailID   string `json:"mail"`
	ReportID int64  `json:"report"`
	UserID   int64  `json:"user"`
}

// Kind implements queue.Job.
func (Delivery) Kind() string { return "report" }

// CopyFor gives a delivery's address and its copy of the report. The address is empty if that person may no longer read it.
func (s *Service) CopyFor(ctx context.Context, job Delivery) (address string, report Report, err error) {
	reader, err := accounts.ActorOf(s.DB.Read(ctx), job.UserID)
	if err == nil {
		report, err = s.Report(ctx, reader, job.ReportID)
	}
	if fault.Is(err, fault.NotFound) {
		return "", Report{}, nil
	}
	return reader.Email, report, err
}

func (s *Service) queueMail(ch *core.Change, schedule Schedule, reportID int64) (queued int, err error) {
	if !s.SendsMail {
		return 0, nil
	}
	people, err := s.recipientsOf(ch.Tx, schedule)
	if err != nil {
		return 0, err
	}
	for _, id := range people {
		reader, err := accounts.ActorOf(ch.Tx, id)
		if err != nil {
			return 0, err
		}
		if reader.Email == identity.OperatorEmail || !s.mayRead(reader, schedule.Subject) {
			continue
		}
		if err := ch.Enqueue(Delivery{uuid.NewString(), reportID, id}); err != nil {
			return 0, err
		}
		queued++
	}
	return queued, nil
}

func (s *Service) recipientsOf(tx db.Tx, schedule Schedule) (people []int64, err error) {
	if schedule.ToManagers && schedule.TeamID == 0 {
		var roles []string
		if roles, err = s.Policy.RoleNames(tx, authz.ForOrg, authz.ManageReports); err == nil {
			people, err = identity.UsersWithRole(tx, roles...)
		}
	} else if schedule.ToManagers {
		people, err = s.MembersWhoMay(tx, schedule.TeamID, authz.ManageReports)
	}
	if err != nil {
		return nil, err
	}
	for _, address := range schedule.Recipients {
		user, err := identity.UserByEmail(tx, address)
		if err != nil {
			return nil, err
		}
		people = append(people, user.ID)
	}
	slices.Sort(people)
	return slices.Compact(people), nil
}
