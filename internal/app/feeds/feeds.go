// Package feeds is the use cases of a team's private feed of SKILL.md packages.
package feeds

import (
	"context"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/app/invoking"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/feed"
	"skillyard/internal/gateway"
	"skillyard/internal/lru"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
	"skillyard/internal/text"
)

const cacheBytes = 64 << 20

// Service holds the use cases.
type Service struct {
	*core.Core
	invoking *invoking.Service
	packed   *lru.Cache[gateway.Content, *feed.Package]
}

// New returns the use cases.
func New(c *core.Core, calls *invoking.Service) *Service {
	return &Service{Core: c, invoking: calls, packed: lru.Weighed(cacheBytes, func(_ gateway.Content, p *feed.Package) int { return p.Size() })}
}

// Entry describes a package without holding its files.
type Entry struct {
	Skill, Version    string
	Name, Description string
	Digest, Problem   string
	Paths             []string
}

// Contents lists a team's feed for its people, with the packages that cannot be installed.
func (s *Service) Contents(ctx context.Context, actor authz.Actor, slug string) ([]Entry, error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return nil, err
	}
	entries, err := s.entries(ctx, team.ID)
	if err != nil || s.Policy.Allows(actor, authz.ReadUnlisted, authz.Team(team.ID)) {
		return entries, err
	}
	// Finance reads every team's pages, but not the skills that only the team may see.
	return slices.DeleteFunc(entries, func(e Entry) bool {
		_, err := s.FindSkill(s.DB.Read(ctx), actor, e.Skill)
		return err != nil
	}), nil
}

// Index lists what a feed's token can install.
func (s *Service) Index(ctx context.Context, secret string) ([]Entry, error) {
	token, err := feed.Use(s.DB.Read(ctx), secret, s.Clock.Now())
	if err != nil {
		return nil, err
	}
	entries, err := s.entries(ctx, token.TeamID)
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Problem != "" }), err
}

// Package returns one package of a token's feed.
func (s *Service) Package(ctx context.Context, secret, name string) (*feed.Package, error) {
	token, err := feed.Use(s.DB.Read(ctx), secret, s.Clock.Now())
	if err != nil {
		return nil, err
	}
	p, _, err := s.pack(ctx, token.TeamID, name)
	if err == nil && (p == nil || p.Problem != "") {
		return nil, fault.New(fault.NotFound, "This feed has no package %q.", text.Clip(name, 100))
	}
	return p, err
}

func (s *Service) entries(ctx context.Context, teamID int64) (entries []Entry, err error) {
	skills, err := query.ReachableSkills(s.DB.Read(ctx), authz.Scope{TeamIDs: []int64{teamID}})
	if err != nil {
		return nil, err
	}
	for _, skill := range skills {
		p, version, err := s.pack(ctx, teamID, skill.Name)
		if err != nil {
			return nil, err
		}
		if p != nil {
			entries = append(entries, Entry{skill.Name, version, p.Name, p.Description, p.Digest, p.Problem, p.Files.Paths()})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Name == b.Name }), nil
}

// pack takes the version that a call by one of the team's agents would get, so that every rule of calling
// holds here too. The package is nil if such a call would be refused, or the skill is of another kind.
func (s *Service) pack(ctx context.Context, teamID int64, name string) (p *feed.Package, version string, err error) {
	_, target, err := s.invoking.Preview(ctx, authz.Skill("feed", teamID), "", name, "")
	if err != nil && fault.Is(fault.From(err), fault.Internal) {
		return nil, "", err
	}
	if err != nil || target.Manifest.Kind != manifest.Instructions {
		return nil, "", nil //nolint:nilerr // A refusal only means that the skill is not in the feed.
	}
	if p, known := s.packed.Get(target.Content()); known {
		return p, target.Version, nil
	}
	files, err := target.Files(ctx)
	if err != nil {
		return nil, "", err
	}
	if p, err = feed.Pack(target.Manifest, files); err == nil {
		s.packed.Set(target.Content(), p)
	}
	return p, target.Version, err
}
