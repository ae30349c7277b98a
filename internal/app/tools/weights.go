package tools

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/toolset"
)

// Weights returns the weights of the score. They are no secret: every selection shows them.
func (s *Service) Weights(ctx context.Context) (toolset.Weights, error) {
	return s.weights.Get(struct{}{}, func() (toolset.Weights, error) { return toolset.ReadWeights(s.DB.Read(ctx)) })
}

// SaveWeights changes them for every team.
func (s *Service) SaveWeights(ctx context.Context, actor authz.Actor, weights toolset.Weights) error {
	if err := s.Authorize(actor, authz.ManageSettings, authz.Org()); err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		if err := ch.Lock("selection weights"); err != nil {
			return err
		}
		before, err := toolset.ReadWeights(ch.Tx)
		if err != nil || before == weights {
			return err
		}
		if err := toolset.SaveWeights(ch.Tx, weights); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "selection.configure", Target: "weights", Before: weightFields(before), After: weightFields(weights)})
	})
}

func weightFields(w toolset.Weights) audit.Fields {
	return audit.Fields{"match": w.Match, "health": w.Health, "priority": w.Priority}
}
