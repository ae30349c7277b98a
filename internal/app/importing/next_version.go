package importing

import (
	"fmt"
	"slices"

	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/foreign"
	"skillyard/internal/gate"
	"skillyard/internal/manifest"
	"skillyard/internal/schema/compare"
)

const maxChangesShown = 8

// nextVersion returns the files of a changed tool's next version, numbered as its schemas' differences ask.
func nextVersion(tx db.Tx, teamID int64, t Tool) (bundle.Files, *Offer, error) {
	listing, err := catalog.FindByID(tx, *t.SkillID)
	if err != nil {
		return nil, nil, err
	}
	base := listing.Versions[max(0, slices.IndexFunc(listing.Versions, func(v *catalog.Version) bool { return v.Rollout != catalog.Withdrawn }))]
	switch was := base.Manifest; {
	case listing.TeamID != teamID:
		return nil, nil, fault.New(fault.Conflict, "It has changed, but its skill now belongs to another team.")
	case was.Kind != manifest.MCP && was.Kind != manifest.HTTP || was.Endpoints.Tool != t.Candidate.Endpoints.Tool:
		return nil, nil, fault.New(fault.Conflict, "It has changed, but %s %s no longer calls it.", listing.Name, base.Version)
	}
	files, err := catalog.Files(tx, base.BundleDigest)
	if err != nil {
		return nil, nil, err
	}
	before := *t.Published
	// What a withdrawn version brought is not in the base.
	if made := listing.Version(t.Version); made != nil && made.Rollout == catalog.Withdrawn {
		before = foreign.Candidate{}
	}
	trial, err := t.Candidate.NextVersion(files, before, base.Version)
	if err != nil {
		return nil, nil, err
	}
	skills, findings := manifest.Read(trial)
	if err := (gate.Report{Skills: skills, General: findings}).Findings().Refusal(); err != nil {
		return nil, nil, err
	}
	changes := gate.Changes(base.Manifest, skills[0].Manifest)
	number := base.Number().IncPatch()
	switch changes.Level() {
	case compare.Major:
		number = base.Number().IncMajor()
	case compare.Minor:
		number = base.Number().IncMinor()
	case compare.Patch:
	}
	for listing.Version(number.String()) != nil {
		number = number.IncPatch()
	}
	files, err = t.Candidate.NextVersion(files, before, number.String())
	return files, &Offer{Version: number.String(), Level: changes.Level().String(), Changes: describe(changes, base.Manifest, skills[0].Manifest)}, err
}

func describe(changes compare.Changes, old, next *manifest.Manifest) (sentences []string) {
	for _, change := range changes[:min(len(changes), maxChangesShown)] {
		sentences = append(sentences, change.Message)
	}
	if more := len(changes) - maxChangesShown; more > 0 {
		sentences = append(sentences, fmt.Sprintf("Its schemas have %d more changes.", more))
	}
	// Shown whole, since agents act on a description and it comes from outside.
	if old.Description != next.Description {
		sentences = append(sentences, "Its description is now: "+next.Description)
	}
	if old.Limits.Idempotent != next.Limits.Idempotent {
		sentences = append(sentences, fmt.Sprintf("Whether it is safe to repeat is now %t.", next.Limits.Idempotent))
	}
	if !slices.Equal(old.EnvVars, next.EnvVars) {
		sentences = append(sentences, "It uses other secrets.")
	}
	if sentences == nil {
		sentences = []string{"Its title, its tags or the way it is called has changed."}
	}
	return sentences
}
