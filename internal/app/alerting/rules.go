package alerting

import (
	"context"

	"skillyard/internal/alert"
	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
)

// Rules reads a skill's rules.
func (s *Service) Rules(ctx context.Context, actor authz.Actor, skill string) (alert.Rules, error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.ReadAlerts, skill)
	if err != nil {
		return alert.Rules{}, err
	}
	rules, err := alert.RulesOf(tx, listing.ID)
	return rules[listing.ID], err
}

// ChangeRules saves a skill's rules as edit leaves them. Turning Degrade off takes effect at once.
func (s *Service) ChangeRules(ctx context.Context, actor authz.Actor, skill string, edit func(*alert.Rules)) (rules alert.Rules, err error) {
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		listing, err := s.SkillFor(ch.Tx, actor, authz.ManageAlerts, skill)
		if err != nil {
			return err
		}
		stored, err := alert.RulesOf(ch.Tx, listing.ID)
		if err != nil {
			return err
		}
		before := stored[listing.ID]
		rules = before
		edit(&rules)
		if err := rules.Check(); err != nil || rules == before {
			return err
		}
		if !rules.Degrade {
			if err := alert.StopDegrading(ch.Tx, listing.ID); err != nil {
				return err
			}
		}
		if err := alert.SaveRules(ch.Tx, listing.ID, rules); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "alert.set_rules", TeamID: listing.TeamID, Target: listing.Name, Before: fieldsOf(before), After: fieldsOf(rules)})
	})
	return rules, err
}

func fieldsOf(r alert.Rules) audit.Fields {
	return audit.Fields{
		"least_calls": r.LeastCalls, "yellow_percent": r.YellowPercent, "orange_percent": r.OrangePercent, "orange_p95_ms": r.OrangeP95MS,
		"down_minutes": r.DownMinutes, "degrade": r.Degrade, "roll_back": r.RollBack,
	}
}
