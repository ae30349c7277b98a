package gate

import (
	"context"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// Supplier returns as much as there is of what a skill runs with, and a sentence for each lack.
type Supplier func(context.Context, *manifest.Manifest) (environment *gateway.Environment, lacks []string, err error)

type supply struct {
	environment *gateway.Environment
	lacking     bool
}

// checkSupply finds what the skill will be tried with, and warns of what it lacks.
func (in *inspection) checkSupply(ctx context.Context, skill *manifest.Skill) (findings manifest.Findings, err error) {
	if in.Environment == nil {
		return nil, nil
	}
	environment, lacks, err := in.Environment(ctx, skill.Manifest)
	in.supplies[skill] = supply{environment, len(lacks) > 0}
	for _, lack := range lacks {
		findings = append(findings, skill.Finding(manifest.Warning, manifest.RuleNotSupplied, "/required_env_vars", lack, "The skill cannot run until then."))
	}
	return findings, err
}

// trial is the running of one skill.
type trial struct {
	*inspection
	supply
	// online is false for a skill that lacks something, and so could only fail for that reason.
	online bool
}

// try makes the checks that run the skill, and keeps its secrets out of what they find.
func (in *inspection) try(ctx context.Context, skill *manifest.Skill) error {
	if skill.Findings.Has(manifest.RuleUnchanged, RuleVersionExists, RuleNameTaken) {
		return nil
	}
	given, earlier := in.supplies[skill], len(skill.Findings)
	err := trial{in, given, in.Online && !given.lacking}.run(ctx, skill)
	for i := earlier; i < len(skill.Findings); i++ {
		f := &skill.Findings[i]
		f.Reason, f.Fix = given.environment.Scrub(f.Reason), given.environment.Scrub(f.Fix)
		if f.Rule == manifest.RuleNotRun && given.lacking {
			f.Fix = "Set what the skill lacks, and ask for the online checks."
		}
	}
	return err
}

func (t trial) run(ctx context.Context, skill *manifest.Skill) error {
	if err := t.runners.CannotRun(skill.Manifest.Kind); err != nil {
		skill.Findings = append(skill.Findings, skill.Finding(manifest.Error, RuleCannotRun, "", "This skill cannot run here.", fault.From(err).Message))
		return nil
	}
	runs := true
	if skill.Manifest.Kind == manifest.WASM {
		var err error
		if runs, err = t.checkModule(ctx, skill); err != nil {
			return err
		}
	}
	if skill.Manifest.Kind == manifest.Python {
		findings, err := t.runners.Python.Check(ctx, *skill, t.online, t.environment)
		if err != nil {
			return err
		}
		if findings, err = t.applyWaiver(ctx, skill.Manifest.Name, findings); err != nil {
			return err
		}
		skill.Findings, runs = append(skill.Findings, findings...), len(findings.Errors()) == 0
	}
	findings, err := t.checkExamples(ctx, skill, runs)
	skill.Findings = append(append(skill.Findings, findings...), t.checkHealthURL(ctx, skill)...)
	return err
}
