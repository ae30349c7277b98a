package manifest

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
)

var upperBoundForm = regexp.MustCompile(`^(\*(\.\*){0,2}|\d{1,9}\.[*xX](\.[*xX])?|\d{1,9}\.\d{1,9}\.([*xX]|\d{1,9}))$`)

func (r *reader) readVersioning() {
	r.m.Compatibility = r.at("compatibility").word()
	r.m.DeprecationDate = r.at("deprecation_date", "version_policy/deprecation_date").date()
	section := r.at("version_policy")
	if !section.given() {
		return
	}
	p := &r.m.VersionPolicy
	allowed := section.field("range")
	p.Strategy, p.Range = section.field("strategy").oneOf(LatestMinor, Exact, SemverRange), allowed.word()
	switch {
	case p.Strategy == SemverRange:
		allowed.require(`">=1.2.0, <2.0.0"`)
	case p.Strategy == "" && p.Range != "":
		p.Strategy = SemverRange
	case p.Strategy == "":
		p.Strategy = LatestMinor
	}
	if _, err := semver.NewConstraint(p.Range); err != nil && p.Range != "" {
		allowed.refuse("is not a range of versions", `Write one such as "^1.2.0" or ">=1.2.0, <2.0.0".`)
	}
	p.Fallback = section.field("fallback").ownVersion()
}

// ownVersion reads a version of this skill, written alone or as NAME_vVERSION.
func (v value) ownVersion() string {
	parts := versionedName.FindStringSubmatch(v.word())
	if parts == nil {
		return v.version()
	}
	if name := v.r.m.Name; name != "" && NameKey(parts[1]) != NameKey(name) {
		v.refuse("names another skill", `Give a version of this skill, or use "fallback_skill".`)
	}
	bare := *v.node
	bare.text, v.node = parts[2], &bare
	return v.version()
}

func (v value) date() string {
	written := v.word()
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if day, err := time.Parse(layout, written); err == nil {
			return day.Format(time.DateOnly)
		}
	}
	if written != "" {
		v.refuse("cannot be "+quote(written), "Write the year, month and day, such as 2027-06-30.")
	}
	return ""
}

func (v value) otherSkill() string {
	name := v.skillName()
	if name != "" && NameKey(name) == NameKey(v.r.m.Name) {
		v.refuse("names this very skill", "Name another skill.")
	}
	return name
}

func (r *reader) readDependencies() {
	for _, item := range r.anywhere("dependencies", "requires").items(maxList) {
		d := item.dependency()
		if r.dependency(d.Skill) != nil {
			item.refuse("names "+quote(d.Skill)+" a second time", "Keep one entry for each skill.")
		} else if d.Skill != "" {
			r.m.Dependencies = append(r.m.Dependencies, d)
		}
	}
	for _, step := range r.m.Steps {
		if step.Skill != "" && r.dependency(step.Skill) == nil {
			r.m.Dependencies = append(r.m.Dependencies, Dependency{Skill: step.Skill})
		}
	}
	for _, item := range r.anywhere("ignore_failure_for").items(maxList) {
		if d := r.dependency(item.skillName()); d != nil {
			d.IgnoreFailure = true
		} else {
			item.refuse("names a skill that is not a dependency", `Add it to "dependencies", or remove it here.`)
		}
	}
}

func (r *reader) dependency(name string) *Dependency {
	i := slices.IndexFunc(r.m.Dependencies, func(d Dependency) bool { return NameKey(d.Skill) == NameKey(name) })
	if i < 0 {
		return nil
	}
	return &r.m.Dependencies[i]
}

func (v value) dependency() Dependency {
	if !v.is(mapNode) {
		return Dependency{Skill: v.otherSkill()}
	}
	upper := v.field("max_version")
	d := Dependency{
		Skill:      v.field("skill_name").require("split_sentences").otherSkill(),
		MinVersion: v.field("min_version").version(),
		MaxVersion: upper.matching(upperBoundForm, `Write a version such as "1.4.0", or one with wildcards such as "1.*.*".`),
	}
	d.MaxVersion = strings.ReplaceAll(strings.ToLower(d.MaxVersion), "x", "*")
	allowed, err := semver.NewConstraint(d.Range())
	if err != nil || d.MinVersion != "" && !allowed.Check(semver.MustParse(d.MinVersion)) {
		upper.refuse(`leaves no version at or above "min_version"`, "Raise it.")
	}
	return d
}
