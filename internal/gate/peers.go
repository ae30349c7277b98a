package gate

import (
	"context"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/runner"
)

// copyPeers keeps each skill as it is before the trials, which run at once and write to their manifests.
func (in *inspection) copyPeers() {
	in.originals = map[*manifest.Skill]*manifest.Skill{}
	for _, skill := range in.readable {
		peer := new(*skill)
		peer.Manifest = new(*skill.Manifest)
		in.peers, in.originals[peer] = append(in.peers, peer), skill
	}
}

// peersOf readies the upload's skills that a skill's examples may call. If the examples cannot be
// run, it gives the advice that says why.
func (t trial) peersOf(ctx context.Context, skill *manifest.Skill) (peers []runner.Peer, notRun manifest.Findings) {
	because := func(reason, fix string) manifest.Findings {
		return manifest.Findings{skill.Finding(manifest.Advice, manifest.RuleNotRun, "/examples", "The examples were not run, because "+reason+".", fix)}
	}
	const goOnline, useADraft = "Ask for the online checks to run them.", "Publish a draft, and call that."
	m := skill.Manifest
	if need := ownNeed(m); need != "" && !t.online {
		return nil, because("the skill needs "+need, goOnline)
	}
	if m.Durable() {
		return nil, because("the skill may wait for an approval", useADraft)
	}
	needed, missing := runner.Needed(m, t.peers)
	if len(missing) > 0 {
		return nil, because("the skill needs other skills that are not among these files: "+strings.Join(missing, ", "), useADraft)
	}
	for _, peer := range needed {
		given, own := t.supplies[t.originals[peer]], *peer
		own.Manifest = new(*peer.Manifest)
		if need := ownNeed(own.Manifest); need != "" && (!t.Online || given.lacking) {
			return nil, because(own.Manifest.Name+" needs "+need, goOnline)
		}
		runnable, err := t.runners.Ready(ctx, own)
		if err != nil {
			return nil, because(own.Manifest.Name+" cannot run", fault.From(err).Message)
		}
		peers = append(peers, runner.Peer{Runnable: runnable, Environment: given.environment})
	}
	return peers, nil
}

// ownNeed is what a skill needs beyond its sandbox, other than skills.
func ownNeed(m *manifest.Manifest) string {
	if need := m.OutsideNeed(); need != manifest.NeedsSkills {
		return need
	}
	return ""
}
