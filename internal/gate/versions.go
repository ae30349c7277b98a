package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/manifest"
	"skillyard/internal/schema/compare"
)

const ruleVersionTooSmall = "version-too-small"

// checkVersion gives a version to a skill that states none, and holds it to the rules of versions.
func (in *inspection) checkVersion(ctx context.Context, skill *manifest.Skill) (manifest.Findings, error) {
	m := skill.Manifest
	known, err := in.lookup(ctx, m.Name)
	if err != nil {
		return nil, err
	}
	if known == nil {
		known = &Known{Name: m.Name, Own: true}
	}
	if m.Version == "" {
		m.Version = in.nextVersion(known, skill.Files.Digest())
	}
	one := func(severity manifest.Severity, rule, pointer, reason, fix string) (manifest.Findings, error) {
		return manifest.Findings{skill.Finding(severity, rule, pointer, reason, fix)}, nil
	}
	switch {
	case !known.Own:
		return one(manifest.Error, RuleNameTaken, "/name", fmt.Sprintf("The name %s is taken by another team.", m.Name), "Choose another name.")
	case known.Name != m.Name:
		return one(manifest.Error, RuleNameTaken, "/name", fmt.Sprintf("%s differs from your skill %s only in case or marks.", m.Name, known.Name), "Use that spelling, or another name.")
	}

	earlier := in.inUpload(m.Name)
	for _, v := range known.Versions {
		switch {
		case v.Manifest.Version == m.Version && in.Draft:
			return one(manifest.Warning, "draft-version", "/version", fmt.Sprintf("%s %s is already published.", m.Name, m.Version), "Raise the version before you publish this draft.")
		case v.Manifest.Version == m.Version && v.Digest == skill.Files.Digest():
			return one(manifest.Advice, manifest.RuleUnchanged, "/version", fmt.Sprintf("%s %s is already published with these files.", m.Name, m.Version), "Change it and raise the version to publish again.")
		case v.Manifest.Version == m.Version:
			return one(manifest.Error, RuleVersionExists, "/version", fmt.Sprintf("%s %s is already published, and a version never changes.", m.Name, m.Version), "Raise the version.")
		case !v.Withdrawn:
			earlier = append(earlier, v.Manifest)
		}
	}
	earlier = slices.DeleteFunc(earlier, func(e *manifest.Manifest) bool {
		return e.Version == "" || manifest.CompareVersions(e.Version, m.Version) >= 0
	})
	if len(earlier) == 0 {
		return nil, nil
	}
	return CheckBump(slices.MaxFunc(earlier, func(a, b *manifest.Manifest) int { return manifest.CompareVersions(a.Version, b.Version) }), *skill), nil
}

// nextVersion is the next patch. In a repository, a skill that has not changed keeps its version.
func (in *inspection) nextVersion(known *Known, digest string) string {
	if len(known.Versions) == 0 {
		return "1.0.0"
	}
	highest := known.Versions[0]
	if len(in.readable) > 1 && highest.Digest == digest && highest.Usable {
		return highest.Manifest.Version
	}
	return semver.MustParse(highest.Manifest.Version).IncPatch().String()
}

// CheckBump returns an error for each change of schema that next's version number is too small for.
func CheckBump(old *manifest.Manifest, next manifest.Skill) (findings manifest.Findings) {
	from, errFrom := semver.StrictNewVersion(old.Version)
	to, errTo := semver.StrictNewVersion(next.Manifest.Version)
	if errFrom != nil || errTo != nil {
		return nil
	}
	made := compare.Patch
	if to.Major() > from.Major() {
		made = compare.Major
	} else if to.Major() == from.Major() && to.Minor() > from.Minor() {
		made = compare.Minor
	}
	changes := Changes(old, next.Manifest)
	enough := from.IncMinor()
	if changes.Level() == compare.Major {
		enough = from.IncMajor()
	}
	for _, change := range changes {
		if change.Level > made {
			findings = append(findings, next.Finding(manifest.Error, ruleVersionTooSmall, "/"+change.Side+"_schema"+change.Pointer,
				fmt.Sprintf("%s That is a %s change from %s, but %s is a %s.", change.Message, change.Level, from, to, made),
				fmt.Sprintf("Publish it as %s, or undo the change.", enough.String())))
		}
	}
	return findings
}

// Changes compares two versions' schemas.
func Changes(old, next *manifest.Manifest) compare.Changes {
	return compare.Schemas(old.InputSchema, next.InputSchema, old.OutputSchema, next.OutputSchema)
}
