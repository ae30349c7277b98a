package invoking

import (
	"context"
	"errors"
	"fmt"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/notify"
	"skillyard/internal/subscription"
)

// CallAsOwner implements gateway.Caller. Trouble with the owning team's budget or subscription is
// not the first caller's business: they get UNAVAILABLE, and the owner is told.
func (c *chooser) CallAsOwner(ctx context.Context, skill string, request gateway.Request) (*gateway.Result, error) {
	tab := c.tabFor(request.Parent.TeamID)
	result, err := c.callOnTab(ctx, tab, skill, request)
	cause := err
	if err == nil && result.Err != nil {
		cause = result.Err
	}
	if ownersTrouble(cause) {
		return nil, c.tellOwner(ctx, tab, skill, cause)
	}
	return result, err
}

func ownersTrouble(err error) bool {
	return fault.Is(err, fault.BudgetExceeded) || fault.Is(err, fault.NotSubscribed) || fault.Is(err, fault.Forbidden) || fault.Is(err, fault.NotFound)
}

func (c *chooser) tellOwner(ctx context.Context, tab *tab, skill string, cause error) error {
	s, owner, why := c.service, c.listing, fault.From(cause)
	capped := errors.Is(cause, errCapped)
	if tab.firstAlert(trouble{manifest.NameKey(skill), why.Code, capped}) {
		s.record(ctx, "a refused call between skills", func(ch *core.Change) error {
			title := fmt.Sprintf("%s could not call %s. %s", owner.Name, skill, why.Message)
			return ch.NotifyTeam(owner.TeamID, authz.Release, notify.Message{Kind: "call.nested_refused", Title: title, Link: "/skills/" + owner.Name})
		})
	}
	cannotCall := gateway.CannotCall
	if capped || why.Code == fault.Forbidden {
		cannotCall = gateway.CannotCallFor
	}
	return cannotCall("%s cannot call a skill that it needs. Its team has been told.", owner.Name)
}

// ChooseAsOwner implements gateway.Caller.
func (c *chooser) ChooseAsOwner(ctx context.Context, skill string, request gateway.Request) (target gateway.Target, err error) {
	access, err := c.admitAsOwner(ctx, skill, request)
	if err == nil {
		target, err = access.Choose(request.Version)
	}
	if ownersTrouble(err) {
		err = c.tellOwner(ctx, c.tabFor(request.Parent.TeamID), skill, err)
	}
	return target, err
}

// NestedFor makes calls for a stored call of one of a skill's versions, whose manifest is m.
func (s *Service) NestedFor(ctx context.Context, m *manifest.Manifest, lineage gateway.Lineage) (gateway.Nested, error) {
	listing, err := s.listing(ctx, m.Name)
	if err != nil {
		return nil, err
	}
	return gateway.NewNested(&chooser{service: s, listing: listing}, m, lineage), nil
}

func (c *chooser) admitAsOwner(ctx context.Context, skill string, request gateway.Request) (*gateway.Access, error) {
	s, owner := c.service, c.listing
	access, err := s.Admit(ctx, authz.Skill(owner.Name, owner.TeamID), "", skill)
	if err != nil {
		return nil, err
	}
	access.Rule += "; for " + owner.Name
	child := access.Route.(*chooser)
	if child.origin, err = s.accessOf(ctx, request.Parent.TeamID); err != nil {
		return nil, err
	}
	if request.Parent.Dependency && request.Version != "" {
		child.declared, err = subscription.ParseRange("version", request.Version)
	}
	return access, err
}

func (c *chooser) callOnTab(ctx context.Context, tab *tab, skill string, request gateway.Request) (*gateway.Result, error) {
	s := c.service
	access, err := c.admitAsOwner(ctx, skill, request)
	if err != nil {
		return nil, err
	}
	// A version that cannot be chosen is the pipeline's to refuse and record.
	target, _ := access.Choose(request.Version)
	reserved := target.Price.Ceiling()
	giveBack, err := s.reserve(ctx, tab, reserved)
	if err != nil {
		return nil, err
	}
	result, err := s.gateway.Call(ctx, access, request)
	switch {
	case err != nil: // It may have been charged.
	case result.Replayed:
		giveBack(reserved)
	default:
		giveBack(reserved - result.Cost)
	}
	return result, err
}
