package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/runner"
)

// needed finds the skills that m calls, in its own source and in those of --with.
func (c *tryCommand) needed(own source, m *manifest.Manifest) ([]*manifest.Skill, error) {
	sources := []source{own}
	for _, path := range c.With {
		other, err := c.read(path)
		if err != nil {
			return nil, err
		}
		sources = append(sources, other)
	}
	var among []*manifest.Skill
	from, numbers := map[*manifest.Skill]source{}, map[*manifest.Skill]*semver.Version{}
	for _, s := range sources {
		skills, general := manifest.Read(s.files)
		if len(skills) == 0 {
			return nil, s.place(general).Refusal()
		}
		for _, skill := range skills {
			if number, err := semver.NewVersion(skill.Manifest.Version); err == nil {
				among, from[&skill], numbers[&skill] = append(among, &skill), s, number
			}
		}
	}
	slices.SortStableFunc(among, func(a, b *manifest.Skill) int { return numbers[a].Compare(numbers[b]) })
	needed, _ := runner.Needed(m, among)
	for _, skill := range needed {
		if err := from[skill].place(skill.Findings).Refusal(); err != nil {
			return nil, err
		}
	}
	return needed, nil
}

// ready gives a skill its packages, and its variables from the shell.
func ready(ctx context.Context, t Terminal, runners *runner.Set, skill manifest.Skill) (peer runner.Peer, err error) {
	var lacks []string
	if peer.Environment, lacks, err = t.ownVariables(ctx, skill.Manifest); err != nil {
		return peer, err
	}
	if len(lacks) > 0 {
		return peer, fault.New(fault.Unavailable, "%s cannot run yet. %s", skill.Manifest.Name, strings.Join(lacks, " "))
	}
	t.progress("Preparing %s…", skill.Manifest.Name)
	peer.Runnable, err = runners.Ready(ctx, skill)
	return peer, err
}
