package manifest

import (
	"slices"

	"github.com/Masterminds/semver/v3"
)

// Dependency finds a declared dependency by name. A step's skill is one.
func (m *Manifest) Dependency(name string) (Dependency, bool) {
	key := NameKey(name)
	i := slices.IndexFunc(m.Dependencies, func(d Dependency) bool { return NameKey(d.Skill) == key })
	if i < 0 {
		return Dependency{}, false
	}
	return m.Dependencies[i], true
}

// Survives reports whether ignore_failure_for names the skill.
func (m *Manifest) Survives(name string) bool {
	d, _ := m.Dependency(name)
	return d.IgnoreFailure
}

// Allows reports whether m is a version of the skill, within the range.
func (d Dependency) Allows(m *Manifest) bool {
	return NameKey(m.Name) == NameKey(d.Skill) && InRange(m.Version, d.Range())
}

// InRange reports whether an exact version is within a range.
func InRange(version, allowed string) bool {
	number, errNumber := semver.StrictNewVersion(version)
	versions, errRange := semver.NewConstraint(allowed)
	return errNumber == nil && errRange == nil && versions.Check(number)
}
