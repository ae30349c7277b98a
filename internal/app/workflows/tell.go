package workflows

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/async"
	"skillyard/internal/authz"
	"skillyard/internal/gateway"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
	"skillyard/internal/workflow"
)

// message quotes no payload, since neither an inbox nor a mail can be erased.
func message(kind string, runID uuid.UUID, format string, args ...any) notify.Message {
	return notify.Message{Kind: kind, Title: fmt.Sprintf(format, args...), Link: "/runs/" + runID.String()}
}

// ask tells the holders of a step's role or, if it has none, the administrators.
func ask(ch *core.Change, call async.Call, skill string, step workflow.Step) error {
	inTeam, errTeam := identity.MembersWithRole(ch.Tx, call.TeamID, authz.TeamRolesFrom(step.Role)...)
	inOrg, errOrg := identity.UsersWithRole(ch.Tx, step.Role)
	named, errNamed := authz.PeopleNamed(ch.Tx, step.Role)
	people, err := identity.ActiveAmong(ch.Tx, slices.Concat(inTeam, inOrg, named))
	if err = errors.Join(errTeam, errOrg, errNamed, err); err != nil {
		return err
	}
	return tell(ch, call.TeamID, people, message("run.ask", call.ID, "A run of %s waits for approval at the step %s.", skill, step.Name))
}

// tellOfPause tells both teams: the caller's needs the work, and the workflow's can read the step's call.
func tellOfPause(ch *core.Change, call async.Call, skill string, step workflow.Step) error {
	m := message("run.pause", call.ID, "A run of %s is paused: the outcome of the step %s is unknown.", skill, step.Name)
	people, err := ch.MembersWhoMay(call.TeamID, authz.ResumeRuns)
	if err != nil {
		return err
	}
	if call.ProviderTeamID != call.TeamID {
		owners, err := ch.MembersWhoMay(call.ProviderTeamID, authz.ResumeRuns)
		if err = errors.Join(err, ch.NotifyInTeam(call.ProviderTeamID, nil, m)); err != nil {
			return err
		}
		people = append(people, owners...)
	}
	return tell(ch, call.TeamID, people, m)
}

func tell(ch *core.Change, teamID int64, people []int64, m notify.Message) (err error) {
	if len(people) == 0 {
		if people, err = identity.UsersWithRole(ch.Tx, authz.Admin); err != nil {
			return err
		}
	}
	return ch.NotifyInTeam(teamID, people, m)
}

// ended hears of every parked call's ending. It closes the call's run, and tells the person who began it.
func (s *Service) ended(ch *core.Change, ending async.Ending) error {
	run, err := workflow.End(ch.Tx, ending.CallID, stateAfter(ending), ending.Code, ch.Now)
	if err != nil || run.UserID == 0 {
		return err
	}
	var skill string
	if err := ch.Raw("SELECT name FROM skills WHERE id = ?", run.SkillID).Scan(&skill).Error; err != nil {
		return err
	}
	return ch.Notify([]int64{run.UserID}, message("run.end", run.ID, "Your run of %s has ended: %s.", skill, run.State))
}

func stateAfter(ending async.Ending) workflow.State {
	switch {
	case ending.Outcome == string(gateway.Succeeded):
		return workflow.Succeeded
	case ending.Stop == async.Cancelled, ending.Stop == async.Erased:
		return workflow.Cancelled
	case ending.Stop == async.Terminated:
		return workflow.Terminated
	case ending.Stop == async.Expired:
		return workflow.Expired
	case ending.Code == string(ApprovalRejected):
		return workflow.Rejected
	}
	return workflow.Failed
}
