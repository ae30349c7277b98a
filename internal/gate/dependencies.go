package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/manifest"
)

// use is one skill's need of another.
type use struct {
	skill, versions string
	// pointer is where the manifest says so.
	pointer string
}

// calls lists the skills that m's own work calls. A backup skill is not among them: two skills
// may back each other up, since a backup never falls back again.
func calls(m *manifest.Manifest) (uses []use) {
	for i, d := range m.Dependencies {
		uses = append(uses, use{d.Skill, d.Range(), fmt.Sprintf("/dependencies/%d", i)})
	}
	for i, step := range m.Steps {
		if step.Skill != "" {
			uses = append(uses, use{step.Skill, "*", fmt.Sprintf("/steps/%d/skill", i)})
		}
	}
	return uses
}

func (u use) allows(m *manifest.Manifest) bool { return manifest.InRange(m.Version, u.versions) }

func (in *inspection) checkDependencies(ctx context.Context, skill *manifest.Skill) (findings manifest.Findings, err error) {
	m := skill.Manifest
	uses := calls(m)
	for _, u := range uses {
		path, err := in.pathTo(ctx, m.Name, u, map[use]bool{})
		if err != nil {
			return nil, err
		}
		if path != nil {
			findings = append(findings, skill.Finding(manifest.Error, "dependency-cycle", u.pointer,
				"The dependencies form a cycle: "+m.Name+" → "+strings.Join(path, " → ")+".", "Move what they share into a skill that calls neither."))
		}
	}
	if m.Fallback.Skill != "" {
		uses = append(uses, use{m.Fallback.Skill, "*", "/fallback_skill"})
	}
	for _, u := range uses {
		severity, rule, reason, fix, err := in.obstacleTo(ctx, u)
		if err != nil {
			return nil, err
		}
		if rule != "" {
			findings = append(findings, skill.Finding(severity, rule, u.pointer, reason, fix))
		}
	}
	return findings, nil
}

// obstacleTo says why the team could not call what u names. The rule is "" if it could.
func (in *inspection) obstacleTo(ctx context.Context, u use) (severity manifest.Severity, rule, reason, fix string, err error) {
	if slices.ContainsFunc(in.inUpload(u.skill), u.allows) {
		return "", "", "", "", nil
	}
	if in.Catalogue == nil {
		return manifest.Advice, manifest.RuleNotRun, fmt.Sprintf("%s is not among these files, so it was not checked.", u.skill), "Validate with --team to check it against the catalogue.", nil
	}
	known, err := in.lookup(ctx, u.skill)
	if err != nil || known == nil || len(known.Versions) == 0 {
		return manifest.Error, "dependency-missing", fmt.Sprintf("There is no skill %s.", u.skill), "Publish it first or in the same bundle, or correct the name.", err
	}
	fitting := slices.DeleteFunc(slices.Clone(known.Versions), func(v KnownVersion) bool { return !v.Usable || !u.allows(v.Manifest) })
	switch {
	case len(fitting) == 0:
		return manifest.Error, "dependency-missing", fmt.Sprintf("%s has no usable version in the range %s.", known.Name, u.versions),
			fmt.Sprintf("Change the range; its highest version is %s.", known.Versions[0].Manifest.Version), nil
	case !known.Callable:
		return manifest.Error, "dependency-not-subscribed", fmt.Sprintf("Your team has no active subscription to %s.", known.Name), "Subscribe to it, then publish again.", nil
	case !slices.ContainsFunc(fitting, func(v KnownVersion) bool { return v.Covered }):
		return manifest.Error, "dependency-not-subscribed", fmt.Sprintf("Your team's subscription to %s covers no version in the range %s.", known.Name, u.versions), "Subscribe to that range, or change this one.", nil
	}
	return "", "", "", "", nil
}

// pathTo returns the chain of skills by which u leads to goal, through any version that it allows.
func (in *inspection) pathTo(ctx context.Context, goal string, u use, seen map[use]bool) ([]string, error) {
	if manifest.NameKey(u.skill) == manifest.NameKey(goal) {
		return []string{goal}, nil
	}
	if u.pointer = ""; seen[u] {
		return nil, nil
	}
	seen[u] = true
	versions := in.inUpload(u.skill)
	known, err := in.lookup(ctx, u.skill)
	if err != nil {
		return nil, err
	}
	if known != nil {
		for _, v := range known.Versions {
			if v.Usable {
				versions = append(versions, v.Manifest)
			}
		}
	}
	for _, m := range versions {
		if !u.allows(m) {
			continue
		}
		for _, next := range calls(m) {
			if path, err := in.pathTo(ctx, goal, next, seen); err != nil || path != nil {
				return append([]string{m.Name}, path...), err
			}
		}
	}
	return nil, nil
}
