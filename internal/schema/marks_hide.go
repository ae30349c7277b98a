package schema

import (
	"encoding/json"
	"slices"

	"skillyard/internal/mask"
)

// Hide replaces the marked parts of a value from Decode, in place, and gives the strings and numbers
// that they held. Past a bound on the work, it hides all that is left.
func (m *Marks) Hide(v any) (masked any, held []string) {
	h := hider{steps: markSteps}
	masked = h.hide(v, h.with(nil, m.root))
	return masked, h.held
}

type hider struct {
	steps int
	held  []string
}

// with adds nodes to a set, and all that apply to the same value.
func (h *hider) with(set []*markNode, nodes ...*markNode) []*markNode {
	for _, n := range nodes {
		if h.steps -= len(set) + 1; h.steps > 0 && !slices.Contains(set, n) {
			set = h.with(append(set, n), n.same...)
		}
	}
	return set
}

func (h *hider) hide(v any, set []*markNode) any {
	if h.steps <= 0 || slices.ContainsFunc(set, func(n *markNode) bool { return n.marked }) {
		h.collect(v)
		return mask.Hidden
	}
	if len(set) == 0 {
		return v
	}
	switch v := v.(type) {
	case map[string]any:
		for name, value := range v {
			v[name] = h.hide(value, h.forProperty(set, name))
		}
	case []any:
		for i, item := range v {
			v[i] = h.hide(item, h.forItem(set, i))
		}
	}
	return v
}

func (h *hider) forProperty(parents []*markNode, name string) (set []*markNode) {
	for _, parent := range parents {
		if h.steps -= len(parent.patterns) + 1; h.steps <= 0 {
			break
		}
		if n, named := parent.properties[name]; named {
			set = h.with(set, n)
		} else {
			set = h.with(set, parent.others...)
		}
		for pattern, n := range parent.patterns {
			if pattern.MatchString(name) {
				set = h.with(set, n)
			}
		}
	}
	return set
}

func (h *hider) forItem(parents []*markNode, i int) (set []*markNode) {
	for _, parent := range parents {
		if h.steps--; h.steps <= 0 {
			break
		}
		if i < len(parent.prefix) {
			set = h.with(set, parent.prefix[i])
		} else {
			set = h.with(set, parent.items...)
		}
	}
	return set
}

func (h *hider) collect(v any) {
	switch v := v.(type) {
	case string:
		h.held = append(h.held, v)
	case json.Number:
		h.held = append(h.held, v.String())
	case []any:
		for _, item := range v {
			h.collect(item)
		}
	case map[string]any:
		for _, value := range v {
			h.collect(value)
		}
	}
}
