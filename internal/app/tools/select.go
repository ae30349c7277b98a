package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
	"skillyard/internal/text"
	"skillyard/internal/toolset"
)

const (
	// These bound the work of one selection, however many skills match.
	maxExamined = 500
	maxWeighed  = 50
	maxDropped  = 5
)

// Request asks for the tools for a task.
type Request struct {
	// Task may be empty, which lists tools by name.
	Task  string
	Limit int
	// Input, if given, is a sample that a tool's schema must accept.
	Input json.RawMessage
	// Pack, if given, names one of the packs of the actor's teams.
	Pack string
}

// Selection is the best tools for a task, best first.
type Selection struct {
	Choices []Choice
	// Dropped is the best few matches that refused the sample input.
	Dropped []Dropped
	Weights toolset.Weights
}

// Dropped is a tool and why it was left out.
type Dropped struct{ Name, Why string }

// hit is a candidate and how well it matches, from 0 to 100.
type hit struct {
	*candidate
	match float64
	exact bool
}

// Select chooses among the tools that the actor may call. Relevance comes first: the score and the
// price only order skills that match about equally.
func (s *Service) Select(ctx context.Context, actor authz.Actor, r Request) (selection Selection, err error) {
	r.Task, r.Input = strings.TrimSpace(r.Task), bytes.TrimSpace(r.Input)
	if string(r.Input) == "null" {
		r.Input = nil
	} else if len(r.Input) > 0 && r.Input[0] != '{' {
		return selection, fault.Field("input", "The sample input must be a JSON object, as a call's is.")
	}
	hits, err := s.hits(ctx, actor, r)
	if err != nil {
		return selection, err
	}
	if selection.Weights, err = s.Weights(ctx); err != nil {
		return selection, err
	}
	hits = hits[:min(len(hits), maxExamined)]
	for len(hits) > 0 && len(selection.Choices) < r.Limit {
		var peers []Choice
		for ; len(hits) > 0 && (len(peers) == 0 || r.Task != "" && len(peers) < maxWeighed && peers[0].rivalledBy(hits[0])); hits = hits[1:] {
			found, err := s.admit(ctx, actor, hits[0].candidate)
			if err != nil {
				return selection, err
			}
			if found != nil && selection.accepts(found, r.Input) {
				peers = append(peers, weigh(s.toolOf(actor, found), hits[0], s.config.Pulses(ctx).Of(found.id), selection.Weights))
			}
		}
		order(peers)
		explain(peers, len(selection.Choices), r.Task != "")
		selection.Choices = append(selection.Choices, peers[:min(len(peers), r.Limit-len(selection.Choices))]...)
	}
	shown := make([]int64, len(selection.Choices))
	for i, choice := range selection.Choices {
		shown[i] = choice.SkillID
	}
	if r.Task != "" {
		// Search learns from the call that follows.
		s.config.Marketplace.NoteSearch(ctx, actor, r.Task, shown)
	}
	return selection, nil
}

// accepts notes why, if the skill's real schema refuses the sample.
func (s *Selection) accepts(skill *admitted, sample json.RawMessage) bool {
	if len(sample) == 0 {
		return true
	}
	_, err := gateway.PrepareInput(skill.Input, sample)
	if err != nil && len(s.Dropped) < maxDropped {
		s.Dropped = append(s.Dropped, Dropped{skill.toolName, text.Clip(fault.From(err).Message, 300)})
	}
	return err == nil
}

// hits lists the candidates within the actor's limit and the pack, best match first.
func (s *Service) hits(ctx context.Context, actor authz.Actor, r Request) (hits []hit, err error) {
	reach, err := s.reachOf(ctx, actor)
	if err != nil {
		return nil, err
	}
	pack, err := s.packSkills(ctx, actor, r.Pack)
	if err != nil {
		return nil, err
	}
	keep := func(id int64) bool { return (pack == nil || pack[id]) && reach.allows(reach.byID[id]) }
	if r.Task == "" {
		for _, c := range reach.inOrder {
			if len(hits) < maxExamined && keep(c.id) {
				hits = append(hits, hit{candidate: c})
			}
		}
		return hits, nil
	}
	matches, err := s.config.Marketplace.Rank(ctx, r.Task, keep)
	named := reach.byKey[manifest.NameKey(strings.ReplaceAll(r.Task, " ", ""))]
	// An exact name is set apart, so that the others are measured against the best of themselves.
	for _, m := range matches {
		if c := reach.byID[m.ID]; c != named {
			hits = append(hits, hit{candidate: c, match: m.Score})
		}
	}
	for i := range slices.Backward(hits) {
		hits[i].match = 100 * hits[i].match / hits[0].match
	}
	if named != nil && keep(named.id) {
		hits = slices.Insert(hits, 0, hit{named, 100, true})
	}
	return hits, err
}

// packSkills is nil if no pack is named.
func (s *Service) packSkills(ctx context.Context, actor authz.Actor, name string) (map[int64]bool, error) {
	name, err := text.Optional("pack", name, 100)
	if err != nil || name == "" {
		return nil, err
	}
	scope := s.Policy.Scope(actor, authz.Call)
	return s.packs.Get([2]string{fmt.Sprint(scope), name}, func() (map[int64]bool, error) { return query.PackSkills(s.DB.Read(ctx), scope, name) })
}
