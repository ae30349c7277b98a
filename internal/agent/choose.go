package agent

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"skillyard/internal/agent/chat"
	"skillyard/internal/client"
	"skillyard/internal/text"
)

// maxTaskChars keeps the words that are sent to the server within what a call takes.
const maxTaskChars = 2000

// tool is a skill as it is offered to the model, with the server's quote.
type tool struct {
	client.Reason
	definition json.RawMessage
}

// wish is what the last round shows that the model needs next.
type wish struct {
	// words is what it said, and the tools that it made up.
	words string
	// again is the tools whose calls failed. It needs their schemas to do better.
	again []tool
}

func wishAfter(said chat.Message, calls []*call) (w wish) {
	var words []string
	for _, c := range calls {
		if c.tool.Name == "" {
			words = append(words, strings.ReplaceAll(c.Skill, "_", " "))
		} else if c.Status == statusError {
			w.again = append(w.again, c.tool)
		}
	}
	w.words = text.OneLine(strings.Join(append(words, string(said.Content)), " "))
	return w
}

// choose takes in turn from what failed, what fits the model's last words, and what fits the task.
func (r *run) choose(ctx context.Context, w wish) ([]tool, error) {
	lists := [][]tool{w.again}
	for _, words := range []string{w.words, r.task} {
		if words == "" {
			continue
		}
		found, err := r.Server.Select(ctx, text.Clip(words, maxTaskChars), r.Pack, r.Limits.Skills)
		if err != nil {
			return nil, err
		}
		list := make([]tool, len(found.Tools))
		for i, reason := range found.Reasons {
			list[i] = tool{reason, found.Tools[i]}
		}
		lists = append(lists, list)
	}
	var names []string
	for rank := range r.Limits.Skills {
		for _, list := range lists {
			if rank < len(list) && len(names) < r.Limits.Skills && !slices.Contains(names, list[rank].Name) {
				names = append(names, list[rank].Name)
			}
		}
	}
	// The later lists are fresh, so their quotes win.
	for _, t := range slices.Concat(lists...) {
		if _, seen := r.offered[t.Name]; seen || slices.Contains(names, t.Name) {
			r.offered[t.Name] = t
		}
	}
	tools := make([]tool, len(names))
	for i, name := range names {
		tools[i] = r.offered[name]
	}
	r.Observer.Began(r.Rounds, names)
	return tools, nil
}

func definitions(tools []tool) (all []json.RawMessage) {
	for _, t := range tools {
		all = append(all, t.definition)
	}
	return all
}
