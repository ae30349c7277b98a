package compare

import (
	"fmt"
	"slices"
	"strings"
)

// gap is a rule of the target that some value of the subject may break.
type gap struct {
	path, pointer string
	wording       wording
	what          string
}

// wording has a sentence for a rule that the new version brings, and one for a rule that it drops.
type wording struct{ brought, dropped string }

var (
	possibility = wording{"can no longer be %s", "can now be %s"}
	presence    = wording{"is no longer %s", "is now %s"}
	status      = wording{"is now %s", "is no longer %s"}
	duty        = wording{"must now %s", "need no longer %s"}
	unproven    = wording{"has a change that affects its %q", "has a change that affects its %q"}
)

const maxListed = 6

func (p *prover) gap(s shape, t *node, w wording, what string) gap {
	return gap{pointer: p.pointer(s, t), wording: w, what: what}
}

// pointer is the place in the new schema, or "" if it says nothing about this value.
func (p *prover) pointer(s shape, t *node) string {
	switch {
	case p.targetIsNew:
		return t.pointer
	case len(s.parts) > 0:
		return s.parts[0].pointer
	}
	return ""
}

// report turns gaps into changes, with one sentence for all that a field can or cannot now be.
func (c *comparison) report(level Level, brought bool, gaps []gap) {
	for _, g := range gaps {
		if slices.ContainsFunc(c.removed, func(path string) bool { return strings.HasPrefix(g.path+"/", path+"/") }) {
			continue
		}
		format := g.wording.dropped
		if brought {
			format = g.wording.brought
		}
		switch {
		case g.wording == possibility:
			g.what = possibilities(gaps, g.path)
		case g.wording == unproven && level == Major:
			format += ", and that cannot be shown to be safe"
		}
		c.add(level, g.path, g.pointer, fmt.Sprintf(format, g.what))
	}
}

func possibilities(gaps []gap, path string) string {
	var all []string
	for _, g := range gaps {
		if g.path == path && g.wording == possibility && !slices.Contains(all, g.what) {
			all = append(all, g.what)
		}
	}
	if i := slices.Index(all, kindWords[integerKind]); i >= 0 && slices.Contains(all, kindWords[fractionKind]) {
		all[i] = "a number"
		all = slices.DeleteFunc(all, func(what string) bool { return what == kindWords[fractionKind] })
	}
	if len(all) > maxListed {
		all = append(all[:maxListed-1], "some other values")
	}
	if last := len(all) - 1; last > 0 {
		return strings.Join(all[:last], ", ") + " or " + all[last]
	}
	return all[0]
}
