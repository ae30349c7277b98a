package access

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/app/invoking"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/text"
)

// Question asks why someone may or may not take an Action, or call a Skill. With no Who, it is about the asker.
type Question struct {
	Who, Team      string
	Action         authz.Action
	Skill, Version string
}

// Answer is a decision, and what it rests on.
type Answer struct {
	invoking.Explanation
	// Who is the id of whom it is about, and Summary the decision as a sentence.
	Who, Summary string
}

// Why puts a question to the code that decides real requests, and changes nothing.
func (s *Service) Why(ctx context.Context, actor authz.Actor, q Question) (answer Answer, err error) {
	tx := s.DB.Read(ctx)
	subject, locked, err := s.subjectOf(tx, actor, strings.TrimSpace(q.Who))
	if err != nil {
		return answer, err
	}
	team, deed, err := s.read(tx, actor, &q)
	switch {
	case err != nil:
	case locked != "":
		answer.Reason, answer.Checks = locked, []invoking.Check{{Name: "Standing", Detail: locked}}
	case q.Skill != "":
		answer.Explanation, err = s.invoking.Explain(ctx, subject, team, q.Skill, q.Version)
	default:
		answer.Explanation, err = s.explainAction(ctx, subject, q.Action, team)
	}
	may := " may not "
	if answer.Allowed {
		may = " may "
	}
	answer.Who, answer.Summary = subject.ID(), subject.Name+may+deed+"."
	return answer, err
}

// read checks a question and tidies it. deed completes the sentence "They may …".
func (s *Service) read(tx db.Tx, actor authz.Actor, q *Question) (team identity.Team, deed string, err error) {
	q.Skill, q.Version = strings.TrimSpace(q.Skill), strings.TrimSpace(q.Version)
	switch deed = q.Action.Phrase(); {
	case q.Skill != "" && q.Action != "" && q.Action != authz.Call:
		return team, "", fault.Field("skill", "A skill goes only with the action %s. Leave it out to ask about %s.", authz.Call, text.Clip(string(q.Action), 40))
	case q.Skill != "":
		listing, err := s.FindSkill(tx, actor, q.Skill)
		if err != nil {
			return team, "", onField("skill", err)
		}
		q.Skill, deed = listing.Name, "call "+listing.Name
	case q.Version != "":
		return team, "", fault.Field("skill", "A version needs the name of its skill.")
	case q.Action == "":
		return team, "", fault.Field("action", "Name an action, or a skill to call.")
	case deed == "":
		return team, "", fault.Field("action", "There is no action %q.", text.Clip(string(q.Action), 40))
	}
	if slug := strings.TrimSpace(q.Team); slug != "" {
		team, err = identity.TeamBySlug(tx, slug)
		deed += " (" + team.Slug + ")"
	}
	return team, deed, onField("team", err)
}

// subjectOf finds whom a question is about. locked says why they can do nothing at all, if that is so.
func (s *Service) subjectOf(tx db.Tx, actor authz.Actor, who string) (subject authz.Actor, locked string, err error) {
	if who == "" || who == actor.ID() || strings.EqualFold(who, actor.Email) {
		return actor, "", nil
	}
	found, err := findParty(tx, who)
	// Refused before a missing one is reported, so that addresses cannot be probed.
	if found.agent.ID == 0 || !s.Policy.Allows(actor, authz.ManageAgents, authz.Team(found.agent.TeamID)) {
		if err := s.Authorize(actor, authz.ReadRoles, authz.Org()); err != nil {
			return subject, "", err
		}
	}
	switch {
	case err != nil:
	case found.user.ID != 0:
		if subject, err = core.PersonActor(tx, found.user); found.user.DeactivatedAt != nil {
			locked = "Their account is deactivated."
		}
	case found.agent.ID != 0:
		if subject, err = core.AgentActor(tx, found.agent); found.agent.RevokedAt != nil {
			locked = "The agent is revoked."
		}
	default:
		err = fault.Field("who", "Name a person by their address, or an agent as %s/NAME.", found.team.Slug)
	}
	return subject, locked, err
}

func (s *Service) explainAction(ctx context.Context, subject authz.Actor, action authz.Action, team identity.Team) (e invoking.Explanation, err error) {
	target := authz.Team(team.ID)
	if action == authz.ManageAccount && team.ID == 0 {
		target = authz.Person(subject.UserID)
	}
	rule, refusal := s.Policy.Authorize(subject, action, target)
	if team.ID != 0 {
		_, refusal = s.TeamFor(ctx, subject, action, team.Slug)
	}
	for _, trial := range s.Policy.Trials(subject, action, target) {
		if trial.Kind != "" || trial.Rule != "" {
			e.Checks = append(e.Checks, checkOf(trial, action, team))
		}
	}
	if _, seated := subject.SeatIn(team.ID); team.ID != 0 && !seated {
		e.Checks = slices.Insert(e.Checks, 0, invoking.Check{Name: "Role in " + team.Slug, Detail: "None. They are not in this team."})
	}
	if subject.Role == "" && !subject.Program() {
		e.Checks = append(e.Checks, invoking.Check{Name: "Organisation role", Detail: "None."})
	}
	switch {
	case refusal == nil:
		e.Allowed, e.Rule = true, rule
	case fault.From(refusal).Code == fault.Internal:
		return e, refusal
	case rule != "":
		e.Reason = fault.From(refusal).Message
	default:
		e.Reason, err = s.whatItTakes(s.DB.Read(ctx), subject, action)
	}
	return e, err
}

func checkOf(trial authz.Trial, action authz.Action, team identity.Team) invoking.Check {
	check := invoking.Check{Name: "Given to " + trial.Role, Passed: trial.Rule != "", Detail: fmt.Sprintf("No rule gives %s to %s.", action, trial.Role)}
	if check.Passed {
		check.Detail = fmt.Sprintf("%s has it by the rule “%s”.", trial.Role, trial.Rule)
	}
	switch trial.Kind {
	case authz.ForTeams:
		check.Name = "Role in " + team.Slug
	case authz.ForOrg:
		check.Name = "Organisation role"
	}
	return check
}

// whatItTakes names the roles that would allow the action, and the teams in which the subject has one.
func (s *Service) whatItTakes(tx db.Tx, subject authz.Actor, action authz.Action) (string, error) {
	roles, err := s.Policy.Roles(tx)
	var names, slugs []string
	for _, role := range roles {
		switch {
		case !role.Has(action):
		case role.Kind == authz.ForTeams:
			names = append(names, "team "+role.Name)
		default:
			names = append(names, role.Name)
		}
	}
	reason := "Nothing is allowed without a rule. These roles have one: " + strings.Join(names, ", ") + "."
	for _, seat := range subject.Teams {
		if s.Policy.Allows(subject, action, authz.Team(seat.TeamID)) {
			slugs = append(slugs, seat.Slug)
		}
	}
	if len(slugs) > 0 {
		reason += " They may do it only in " + strings.Join(slugs, ", ") + "."
	}
	return reason, err
}

// QuestionBehind is what to ask Why about a refusal. Its Action is empty if no missing permission caused that.
func (s *Service) QuestionBehind(ctx context.Context, refusal *fault.Error) (q Question, err error) {
	denial := refusal.Denial
	if denial == nil {
		return q, nil
	}
	if q.Action = authz.Action(denial.Action); denial.TeamID != 0 {
		var team identity.Team
		team, err = identity.TeamByID(s.DB.Read(ctx), denial.TeamID)
		q.Team = team.Slug
	}
	return q, err
}
