package cli

import (
	"github.com/Masterminds/semver/v3"

	"skillyard/internal/gate"
	"skillyard/internal/manifest"
	"skillyard/internal/schema/compare"
)

type diffCommand struct {
	Old   string `arg:"" predictor:"path" help:"The earlier version: a folder, a manifest file, a zip or a tar.gz."`
	New   string `arg:"" predictor:"path" help:"The later version."`
	Skill string `placeholder:"NAME" help:"Which skill, if there are several."`
	reading
	scriptable
}

// difference is what diff found.
type difference struct {
	OK         bool              `json:"ok"`
	OldVersion string            `json:"old_version"`
	NewVersion string            `json:"new_version"`
	Needs      compare.Level     `json:"needs"`
	Changes    compare.Changes   `json:"changes"`
	Findings   manifest.Findings `json:"findings"`
}

func (c *diffCommand) Run(t Terminal) error {
	var sources [2]source
	var skills [2]manifest.Skill
	for i, name := range []string{c.Old, c.New} {
		var err error
		if sources[i], err = c.read(name); err != nil {
			return err
		}
		if skills[i], err = sources[i].skill(c.Skill); err != nil {
			return err
		}
	}
	before, after := skills[0].Manifest, skills[1].Manifest
	changes := gate.Changes(before, after)
	findings := sources[1].place(append(checkOrder(before, skills[1]), gate.CheckBump(before, skills[1])...))
	d := difference{
		OK: len(findings.Errors()) == 0, OldVersion: before.Version, NewVersion: after.Version,
		Needs: changes.Level(), Changes: append(compare.Changes{}, changes...), Findings: findings,
	}
	if c.JSON {
		t.json(d)
	} else {
		d.print(t)
	}
	if !d.OK {
		return errReported
	}
	return nil
}

// checkOrder catches the two paths given the wrong way round. A SKILL.md may have no version.
func checkOrder(before *manifest.Manifest, after manifest.Skill) manifest.Findings {
	from, errFrom := semver.StrictNewVersion(before.Version)
	to, errTo := semver.StrictNewVersion(after.Manifest.Version)
	if errFrom != nil || errTo != nil || !to.LessThan(from) {
		return nil
	}
	return manifest.Findings{after.Finding(manifest.Error, "version-order", "/version", "The version is lower than the old one.", "Give the earlier version first.")}
}

func (d difference) print(t Terminal) {
	if len(d.Changes) == 0 {
		t.say("The schemas say the same.")
	}
	for _, change := range d.Changes {
		t.say("%s  %s", change.Level, oneLine(change.Message))
	}
	switch {
	case d.OK && (d.OldVersion == d.NewVersion || d.OldVersion == "" || d.NewVersion == ""):
		t.say("This needs no more than a %s version.", d.Needs)
	case d.OK:
		t.say("This needs a %s version, and %s to %s is enough.", d.Needs, d.OldVersion, d.NewVersion)
	default:
		t.say("This needs a %s version, and %s to %s is not enough. %s", d.Needs, d.OldVersion, d.NewVersion, d.Findings.Errors()[0].Fix)
	}
}
