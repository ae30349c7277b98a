package manifest

import (
	"cmp"
	"slices"
)

// RuleNotRun marks a check that was left out. It is no fault of the skill's.
const RuleNotRun = "not-run"

// RuleNotSupplied marks a variable or folder that the skill lacks. It is no fault of the skill's either.
const RuleNotSupplied = "not-supplied"

// What each broken rule takes off a score of 100, however often it is broken.
var penalties = map[Severity]int{Error: 40, Advice: 15, Warning: 5}

// Score is a skill's quality, from 0 to 100.
func (fs Findings) Score() int {
	score, counted := 100, map[string]bool{RuleNotRun: true, RuleNotSupplied: true, RuleUnchanged: true}
	for _, f := range fs {
		if !counted[f.Rule] {
			score, counted[f.Rule] = score-penalties[f.Severity], true
		}
	}
	return max(score, 0)
}

// RuleUnchanged marks a version that is already published with these very files.
const RuleUnchanged = "unchanged"

// Has reports whether any finding is of one of these rules.
func (fs Findings) Has(rules ...string) bool {
	return slices.ContainsFunc(fs, func(f Finding) bool { return slices.Contains(rules, f.Rule) })
}

// Sort puts the gravest first, and then goes by file and line.
func (fs Findings) Sort() {
	order := []Severity{Error, Warning, Advice}
	slices.SortStableFunc(fs, func(a, b Finding) int {
		return cmp.Or(slices.Index(order, a.Severity)-slices.Index(order, b.Severity), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
}

// NeedsSkills is the OutsideNeed of a skill that needs nothing but other skills.
const NeedsSkills = "other skills"

// OutsideNeed names what a run needs beyond its own sandbox, or is "" if a run can touch nothing else.
func (m *Manifest) OutsideNeed() string {
	switch {
	case m.Kind == HTTP || m.Kind == MCP || len(m.Security.Egress) > 0:
		return "the network"
	case len(m.EnvVars) > 0:
		return "settings or secrets"
	case len(m.Dependencies) > 0 || m.Kind == Steps:
		return NeedsSkills
	}
	return ""
}
