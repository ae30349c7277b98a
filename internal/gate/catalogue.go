package gate

import (
	"context"
	"slices"

	"skillyard/internal/manifest"
)

// The rules that callers act on. Others are named where they are checked.
const (
	RuleVersionExists = "version-exists"
	RuleNameTaken     = "name-taken"
	RuleCannotRun     = "cannot-run"
	RuleCredential    = "credential"
	// RuleRunsCommands is the one error that a curator can waive.
	RuleRunsCommands = "runs-commands"
)

// unfinished is the errors that do not stop a draft. Credentials and commands still do.
var unfinished = []string{ruleVersionTooSmall, ruleExample, "test-failed", "signature", "does-not-load", "missing-module"}

// FitForDraft reports whether every error in the report would be only a warning in a draft.
func (r Report) FitForDraft() bool {
	return !slices.ContainsFunc(r.Findings().Errors(), func(f manifest.Finding) bool { return !slices.Contains(unfinished, f.Rule) })
}

// Catalogue is what is already published, as the publishing team sees it.
type Catalogue interface {
	// Lookup returns nil if no skill has the name.
	Lookup(ctx context.Context, name string) (*Known, error)
	// Similar returns a few visible skills that match some words.
	Similar(ctx context.Context, words string) ([]Neighbour, error)
	// Access returns the roles that exist, and the data that the team may not use.
	Access(ctx context.Context) (Access, error)
	// Waiver returns a sentence on who let this skill run commands and why, or "".
	Waiver(ctx context.Context, name string) (string, error)
}

// Known is a skill in the catalogue.
type Known struct {
	Name string
	// Own is true if it is the team's, and Callable if it is the team's or subscribed to.
	Own, Callable bool
	// Versions is highest first, and empty if the team may not see the skill.
	Versions []KnownVersion
}

// KnownVersion is a published version.
type KnownVersion struct {
	Manifest *manifest.Manifest
	Digest   string
	// Usable is false once it is withdrawn or retired. Covered is true if the team's subscription includes it.
	Usable, Covered bool
	// Withdrawn versions were taken back, so no caller relies on their schemas.
	Withdrawn bool
}

// Neighbour is a skill that a new one might repeat.
type Neighbour struct{ Name, Description string }

func (in *inspection) lookup(ctx context.Context, name string) (known *Known, err error) {
	key := manifest.NameKey(name)
	known, asked := in.known[key]
	if !asked && in.Catalogue != nil {
		known, err = in.Catalogue.Lookup(ctx, name)
		in.known[key] = known
	}
	return known, err
}

// inUpload returns the upload's versions of a skill, highest first.
func (in *inspection) inUpload(name string) (versions []*manifest.Manifest) {
	key := manifest.NameKey(name)
	for _, skill := range in.readable {
		if manifest.NameKey(skill.Manifest.Name) == key {
			versions = append([]*manifest.Manifest{skill.Manifest}, versions...)
		}
	}
	return versions
}
