package tools

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"skillyard/internal/health"
	"skillyard/internal/toolset"
)

const (
	// aboutEqual is the share of a skill's match that another needs for the score to decide between them.
	aboutEqual = 0.85
	// Scores this close are level. Otherwise one more word in a name would outweigh any price.
	levelPoints = 2
	// A skill with no calls stands below a healthy one and above a failing one.
	unknownHealth   = 70
	unknownPriority = 50
)

// Choice is a tool and why it stands where it does. The figures are from 0 to 100.
type Choice struct {
	Tool
	Score, Match float64
	// Health is nil without calls in the last five minutes, and Priority if the manifest states none.
	Health, Priority *float64
	Exact            bool
	Why              string
	// cheaper is set if its price put it ahead of a skill with a level score.
	cheaper bool
}

func weigh(tool Tool, h hit, pulse health.Pulse, weights toolset.Weights) Choice {
	c := Choice{Tool: tool, Match: tenths(h.match), Exact: h.exact}
	health, priority := float64(unknownHealth), float64(unknownPriority)
	if pulse.Score != nil {
		health = tenths(100 * *pulse.Score)
		c.Health = &health
	}
	if stated := tool.Manifest.Priority; stated != nil {
		priority = tenths(100 * *stated)
		c.Priority = &priority
	}
	c.Score = tenths(weights.Score(c.Match, health, priority))
	return c
}

func tenths(n float64) float64 { return math.Round(n*10) / 10 }

func (c Choice) rivalledBy(h hit) bool { return !c.Exact && h.match >= aboutEqual*c.Match }

// order sorts skills that match about equally by score, and each run of level scores by the most that a call can cost.
func order(peers []Choice) {
	slices.SortStableFunc(peers, func(a, b Choice) int { return cmp.Compare(b.Score, a.Score) })
	for len(peers) > 0 {
		n := 1
		for n < len(peers) && peers[0].Score-peers[n].Score <= levelPoints {
			n++
		}
		level := peers[:n]
		slices.SortStableFunc(level, func(a, b Choice) int { return cmp.Compare(a.Price.Ceiling(), b.Price.Ceiling()) })
		for i := range level {
			level[i].cheaper = level[i].Price.Ceiling() < level[n-1].Price.Ceiling()
		}
		peers = peers[n:]
	}
}

// explain words the reasons of ordered peers, above which stand ahead other choices.
func explain(peers []Choice, ahead int, searched bool) {
	for i := range peers {
		c := &peers[i]
		var place string
		switch {
		case !searched:
			c.Why = "Listed by name, since no task was given."
			continue
		case c.Exact:
			place = "Its name is exactly what was asked for."
		case len(peers) > 1:
			place = fmt.Sprintf("Number %d of %d skills that match about equally.", i+1, len(peers))
			if ahead > 0 {
				place = "It matches less well than the first. " + place
			}
		case ahead > 0:
			place = "It matches less well than those above it."
		default:
			place = "It is clearly the best match."
		}
		c.Why = fmt.Sprintf("%s Score %g, from match %g, health %s and priority %s.", place, c.Score, c.Match,
			figure(c.Health, unknownHealth, "no calls in five minutes"), figure(c.Priority, unknownPriority, "none stated"))
		if c.cheaper {
			c.Why += " It costs less than a skill with a level score, so it goes ahead of that one."
		}
	}
}

func figure(known *float64, assumed int, because string) string {
	if known == nil {
		return fmt.Sprintf("%d (%s)", assumed, because)
	}
	return fmt.Sprint(*known)
}
