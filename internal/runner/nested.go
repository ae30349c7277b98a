package runner

import (
	"context"

	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// offline is the gateway.Nested of a run outside the pipeline, which has no team to pay for calls.
type offline struct{ manifest *manifest.Manifest }

func (o offline) Lineage() gateway.Lineage { return gateway.Lineage{Chain: []string{o.manifest.Name}} }

func (o offline) Choose(_ context.Context, child gateway.Child) (gateway.Target, error) {
	d, err := o.Lineage().Admit(o.manifest, child)
	if err != nil {
		return gateway.Target{}, err
	}
	return gateway.Target{}, gateway.CannotCall("%s calls %s, which this trial run cannot reach. Publish a draft, and call that.", o.manifest.Name, d.Skill)
}

func (o offline) Call(ctx context.Context, child gateway.Child) (*gateway.Result, error) {
	_, err := o.Choose(ctx, child)
	return nil, err
}
