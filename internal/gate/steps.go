package gate

import (
	"context"
	"slices"

	"skillyard/internal/manifest"
	"skillyard/internal/steps"
)

// checkSteps compiles the expressions, and compares what they name with the schemas of the skills that run.
func (in *inspection) checkSteps(ctx context.Context, skill *manifest.Skill) (findings manifest.Findings, err error) {
	m := skill.Manifest
	if m.Kind != manifest.Steps {
		return nil, nil
	}
	versions := steps.Versions{}
	for _, step := range m.Steps {
		if d, ok := m.Dependency(step.Skill); ok {
			if versions[step.Skill], err = in.versionsOf(ctx, d); err != nil {
				return nil, err
			}
		}
	}
	plan, problems := steps.Compile(m)
	for _, p := range problems {
		findings = append(findings, skill.Finding(p.Severity, "step-expression", p.Pointer, p.Reason, p.Fix))
	}
	for _, p := range plan.Check(versions) {
		findings = append(findings, skill.Finding(p.Severity, "step-reference", p.Pointer, p.Reason, p.Fix))
	}
	waits, err := in.checkWaits(ctx, skill, versions)
	return append(findings, waits...), err
}

// versionsOf lists the versions in a dependency's range that a call could reach.
func (in *inspection) versionsOf(ctx context.Context, d manifest.Dependency) ([]*manifest.Manifest, error) {
	versions := in.inUpload(d.Skill)
	known, err := in.lookup(ctx, d.Skill)
	if known != nil {
		for _, v := range known.Versions {
			if v.Usable && (v.Covered || known.Own) {
				versions = append(versions, v.Manifest)
			}
		}
	}
	inRange := use{skill: d.Skill, versions: d.Range()}
	return slices.DeleteFunc(versions, func(m *manifest.Manifest) bool { return !inRange.allows(m) }), err
}
