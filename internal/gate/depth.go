package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// checkReach warns of declared calls that the gateway would stop. They are no errors, since a skill
// need not call all that it declares.
func (in *inspection) checkReach(ctx context.Context, skill *manifest.Skill) (findings manifest.Findings, err error) {
	if skill.Findings.Has("dependency-cycle") {
		return nil, nil
	}
	m, shallow := skill.Manifest, map[descent]bool{}
	for i, d := range m.Dependencies {
		pointer := fmt.Sprintf("/dependencies/%d", i)
		versions, err := in.versionsOf(ctx, d)
		if err != nil {
			return nil, err
		}
		if len(versions) > 0 && versions[0].AnswersLater() {
			findings = append(findings, skill.Finding(manifest.Warning, "dependency-answers-later", pointer,
				fmt.Sprintf("%s %s may answer later, so another skill's call to it fails.", versions[0].Name, versions[0].Version), "Have your callers call it themselves."))
		}
		path, err := in.tooDeep(ctx, descent{d, gateway.MaxDepth}, shallow)
		if err != nil {
			return nil, err
		}
		if path != nil {
			findings = append(findings, skill.Finding(manifest.Warning, "dependency-depth", pointer,
				fmt.Sprintf("Calls go only %d levels down, so the last of these would fail: %s → %s.", gateway.MaxDepth, m.Name, strings.Join(path, " → ")),
				"Call the lower skills directly."))
		}
	}
	return findings, nil
}

type descent struct {
	manifest.Dependency
	levelsLeft int
}

// tooDeep gives a chain of highest versions that is longer than the levels that are left.
func (in *inspection) tooDeep(ctx context.Context, to descent, shallow map[descent]bool) ([]string, error) {
	if shallow[to] {
		return nil, nil
	}
	versions, err := in.versionsOf(ctx, to.Dependency)
	if err != nil || len(versions) == 0 {
		return nil, err
	}
	if to.levelsLeft == 0 {
		return []string{versions[0].Name}, nil
	}
	for _, d := range versions[0].Dependencies {
		if path, err := in.tooDeep(ctx, descent{d, to.levelsLeft - 1}, shallow); err != nil || path != nil {
			return slices.Insert(path, 0, versions[0].Name), err
		}
	}
	shallow[to] = true
	return nil, nil
}
