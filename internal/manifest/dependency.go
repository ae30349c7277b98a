package manifest

import "slices"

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
