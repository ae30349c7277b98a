package runner

import (
	"context"
	"slices"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// Peer is a skill that a run outside the pipeline may call. Its environment may be nil.
type Peer struct {
	*gateway.Runnable
	Environment *gateway.Environment
}

// Needed picks, from skills by rising version, those that m calls and those that they call in turn.
// It also names each dependency for which no version is among them.
func Needed(m *manifest.Manifest, among []*manifest.Skill) (needed []*manifest.Skill, missing []string) {
	for callers := []*manifest.Manifest{m}; len(callers) > 0; callers = callers[1:] {
		for _, d := range callers[0].Dependencies {
			var found *manifest.Skill
			for _, skill := range among {
				if d.Allows(skill.Manifest) {
					found = skill
				}
			}
			if found == nil && !slices.Contains(missing, d.Skill) {
				missing = append(missing, d.Skill)
			} else if found != nil && !slices.Contains(needed, found) {
				needed, callers = append(needed, found), append(callers, found.Manifest)
			}
		}
	}
	slices.SortFunc(needed, func(a, b *manifest.Skill) int { return slices.Index(among, a) - slices.Index(among, b) })
	return needed, missing
}

// offline is the gateway.Nested of a run outside the pipeline. No team could pay, so it calls only its peers.
type offline struct {
	set      *Set
	manifest *manifest.Manifest
	chain    []string
	// peers is by rising version.
	peers []Peer
}

func (o offline) peer(child gateway.Child) (Peer, error) {
	d, err := gateway.Lineage{Chain: o.chain}.Admit(o.manifest, child)
	if err != nil {
		return Peer{}, err
	}
	for _, peer := range slices.Backward(o.peers) {
		if d.Allows(peer.Manifest) && (child.Version == "" || child.Version == peer.Manifest.Version) {
			return peer, nil
		}
	}
	return Peer{}, gateway.CannotCall("%s calls %s, which this trial run cannot reach. Give `skillyard try` its files by --with, or publish a draft and call that.", o.manifest.Name, d.Skill)
}

func (o offline) Choose(_ context.Context, child gateway.Child) (gateway.Target, error) {
	peer, err := o.peer(child)
	if err != nil {
		return gateway.Target{}, err
	}
	return gateway.Target{Runnable: peer.Runnable, Version: peer.Manifest.Version}, nil
}

func (o offline) Call(ctx context.Context, child gateway.Child) (*gateway.Result, error) {
	peer, err := o.peer(child)
	if err != nil {
		return nil, err
	}
	m := peer.Manifest
	if m.AnswersLater() {
		return nil, gateway.CannotCall("%s may answer later, so %s cannot wait for it.", m.Name, o.manifest.Name)
	}
	result := &gateway.Result{Skill: m.Name, Version: m.Version}
	if len(child.Input) == 0 || string(child.Input) == "null" {
		child.Input = []byte("{}")
	}
	input, err := gateway.PrepareInput(peer.Input, child.Input)
	if err != nil {
		result.Outcome, result.Err = gateway.Rejected, fault.From(err)
		return result, nil
	}
	if o.manifest.Survives(m.Name) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, gateway.TimeForOptional(ctx))
		defer cancel()
	}
	reply := o.set.runBelow(ctx, o.chain, peer, input, o.peers)
	result.Outcome, result.Data, result.Err = reply.Outcome, reply.Data, reply.Err
	return result, nil
}
