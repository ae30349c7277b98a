package invoking

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// Explanation is a decision and the checks behind it.
type Explanation struct {
	Allowed bool
	// Rule is what allowed it, as a call's record names it. Reason is why it was refused.
	Rule, Reason string
	Checks       []Check
}

// Check is one thing that a decision looked at.
type Check struct {
	Name   string
	Passed bool
	Detail string
}

// note adds a check, which refusal failed unless it is nil, and reports whether it passed.
func (e *Explanation) note(name, detail string, refusal error) bool {
	if refusal != nil {
		detail = fault.From(refusal).Message
	}
	e.Checks = append(e.Checks, Check{name, refusal == nil, detail})
	return refusal == nil
}

// Explain says whether a call would be admitted, and why. The verdict is Preview's, and the checks only spell it out.
// The team is zero if the caller would name none.
func (s *Service) Explain(ctx context.Context, actor authz.Actor, team identity.Team, skill, version string) (e Explanation, err error) {
	access, target, refusal := s.Preview(ctx, actor, team.Slug, skill, version)
	if refusal == nil {
		e.Allowed, e.Rule, version = true, access.Rule, target.Version
	} else if f := fault.From(refusal); f.Code == fault.Internal {
		return e, refusal
	} else {
		e.Reason = f.Message
	}
	listing, err := s.listing(ctx, skill)
	if err != nil {
		return e, err
	}
	c := &chooser{service: s, listing: listing, actor: actor, teamID: team.ID}
	if c.explainAdmission(ctx, &e) {
		if c.team, err = s.accessOf(ctx, c.teamID); err != nil {
			return e, err
		}
		c.explainVersion(&e, version)
	}
	if refusal != nil && !slices.ContainsFunc(e.Checks, func(c Check) bool { return !c.Passed }) {
		e.note("Open to calls", "", refusal)
	}
	return e, nil
}

// explainAdmission reports whether the call gets as far as choosing a version.
func (c *chooser) explainAdmission(ctx context.Context, e *Explanation) bool {
	s, listing := c.service, c.listing
	if !s.MaySee(c.actor, listing) || c.teamID != 0 && !listing.SeenBy(c.teamID) {
		return e.note("Visibility", "", fault.New(fault.NotFound, "%s is not listed for this caller's team.", listing.Name))
	}
	var err error
	if c.teamID == 0 {
		if c.teamID, err = s.payingTeam(ctx, c.actor, "", listing); err != nil {
			return e.note("Subscription", "", err)
		}
	}
	rule, err := s.Policy.Authorize(c.actor, authz.Call, authz.Team(c.teamID))
	if !e.note("Permission", "By the rule “"+rule+"”.", err) {
		return false
	}
	if c.actor.AgentID != 0 && !e.note("The agent's skills", "Nothing keeps the agent from this skill.", s.checkLimit(ctx, c.actor, listing)) {
		return false
	}
	if c.teamID == listing.TeamID {
		return e.note("Subscription", "None is needed for a team's own skill.", nil)
	}
	if c.terms, err = s.termsOf(ctx, c.teamID, listing); err != nil {
		return e.note("Subscription", "", err)
	}
	return e.note("Subscription", fmt.Sprintf("Subscription %d is active, and covers %s.", c.terms.RootID(), c.terms.VersionRange), nil)
}

// explainVersion looks at the version that would answer or, if none would, at the one that was meant.
func (c *chooser) explainVersion(e *Explanation, number string) {
	v := c.listing.Version(number)
	if v == nil && number == "" {
		v = c.listing.Choose(c.covers, catalog.NoCanary)
	}
	if v == nil || v.Status == catalog.Draft && c.terms != nil {
		return
	}
	if !c.covers(v) {
		e.note("Version", "", fault.New(fault.NotSubscribed, "%s is outside the subscription's range.", v.Version))
	}
	security := v.Manifest.Security
	var refusal error
	if !c.mayUseData(v) {
		refusal = c.dataRefusal(v)
	}
	e.note("Data classification", fmt.Sprintf("%s has %s data, which the team may use.", cmp.Or(v.Version, "The draft"), security.Classification), refusal)

	roles := Check{"Allowed roles", c.hasRole(v), "It is only for " + strings.Join(security.AllowedRoles, ", ") + "."}
	held := slices.IndexFunc(security.AllowedRoles, func(role string) bool { return c.holds(role) != "" })
	switch {
	case len(security.AllowedRoles) == 0:
		roles.Detail = "It names no roles, so it is for all."
	case c.terms == nil:
		roles.Detail += " A team's own calls are exempt."
	case held < 0:
		roles.Detail += " The caller holds none of these."
	default:
		role := security.AllowedRoles[held]
		roles.Detail += " The caller holds " + role + " as " + c.holds(role) + "."
	}
	e.Checks = append(e.Checks, roles)
}
