// Package gate decides whether a skill is sound enough to publish. It stores nothing, and unless
// asked to go online it runs nothing that could reach beyond the sandbox.
package gate

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"skillyard/internal/bundle"
	"skillyard/internal/manifest"
	"skillyard/internal/runner"
	"skillyard/internal/search"
)

// triedAtOnce leaves most of the runner's trial interpreters to other uploads.
const triedAtOnce = 3

// Gate checks skills.
type Gate struct {
	runners     *runner.Set
	loadTesting sync.Mutex
}

// Options is how one upload is checked.
type Options struct {
	// Online also runs the examples, tests and probes that need the network or a secret.
	Online bool
	// Draft makes warnings of the errors that only mean "not finished", so that the author can try it.
	Draft bool
	// Catalogue is nil offline, and the checks that need it are then left out.
	Catalogue Catalogue
	// Environment, if set, gives each skill its variables and folders. It is called for one skill at a time.
	Environment Supplier
	// Progress, if set, is called after each skill, one call at a time.
	Progress func(done, total int, name string)
}

// Report is an upload's skills, each with its findings, by name and then rising version.
type Report struct {
	Skills []manifest.Skill
	// General is the findings that belong to no one skill.
	General manifest.Findings
}

// Findings returns every finding once.
func (r Report) Findings() manifest.Findings {
	all, seen := slices.Clone(r.General), map[manifest.Finding]bool{}
	for _, skill := range r.Skills {
		for _, f := range skill.Findings {
			if !seen[f] {
				all, seen[f] = append(all, f), true
			}
		}
	}
	return all
}

// New returns a gate that tries skills on these runners.
func New(runners *runner.Set) *Gate {
	return &Gate{runners: runners}
}

// inspection is the check of one upload.
type inspection struct {
	*Gate
	Options
	// readable is the upload's skills whose manifests are whole.
	readable []*manifest.Skill
	known    map[string]*Known
	words    map[string]search.Words
	supplies map[*manifest.Skill]supply
	// peers are copies of readable, for examples to call.
	peers     []*manifest.Skill
	originals map[*manifest.Skill]*manifest.Skill
}

// Check reads an upload and checks each skill in it. An error is the server's fault, never the upload's.
func (g *Gate) Check(ctx context.Context, files bundle.Files, options Options) (Report, error) {
	var report Report
	report.Skills, report.General = manifest.Read(files)
	return g.inspect(ctx, report, options)
}

// CheckAlone checks a copy of one skill that manifest.Read found, as if it were the whole upload.
func (g *Gate) CheckAlone(ctx context.Context, skill manifest.Skill, options Options) (Report, error) {
	skill.Manifest, skill.Findings = new(*skill.Manifest), slices.Clone(skill.Findings)
	return g.inspect(ctx, Report{Skills: []manifest.Skill{skill}}, options)
}

func (g *Gate) inspect(ctx context.Context, report Report, options Options) (Report, error) {
	in := &inspection{Gate: g, Options: options, known: map[string]*Known{}, words: map[string]search.Words{}, supplies: map[*manifest.Skill]supply{}}
	for i := range report.Skills {
		if skill := &report.Skills[i]; len(skill.Findings.Errors()) == 0 {
			in.readable = append(in.readable, skill)
		}
	}
	for _, check := range []func(context.Context, *manifest.Skill) (manifest.Findings, error){
		in.checkVersion, in.checkDependencies, in.checkReach, in.checkSteps, in.checkAccess, checkCredentials, checkWording, in.checkOverlap, in.checkSupply,
	} {
		for _, skill := range in.readable {
			findings, err := check(ctx, skill)
			if err != nil {
				return report, err
			}
			skill.Findings = append(skill.Findings, findings...)
		}
	}
	in.copyPeers()
	err := in.tryAll(ctx)
	for _, skill := range in.readable {
		for i, f := range skill.Findings {
			if in.Draft && slices.Contains(unfinished, f.Rule) {
				skill.Findings[i].Severity = manifest.Warning
			}
		}
		skill.Findings.Sort()
	}
	return report, err
}

func (in *inspection) tryAll(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(triedAtOnce)
	var progress sync.Mutex
	done := 0
	for _, skill := range in.readable {
		group.Go(func() error {
			err := in.try(ctx, skill)
			progress.Lock()
			defer progress.Unlock()
			if done++; in.Progress != nil {
				in.Progress(done, len(in.readable), skill.Manifest.Name)
			}
			return err
		})
	}
	return group.Wait()
}

func (in *inspection) applyWaiver(ctx context.Context, name string, findings manifest.Findings) (manifest.Findings, error) {
	if in.Catalogue == nil || !findings.Has(RuleRunsCommands) {
		return findings, nil
	}
	waiver, err := in.Catalogue.Waiver(ctx, name)
	for i, f := range findings {
		if f.Rule == RuleRunsCommands && waiver != "" {
			findings[i].Severity, findings[i].Fix = manifest.Warning, waiver
		}
	}
	return findings, err
}
