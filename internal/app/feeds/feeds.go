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

// Index lists what a feed's token can install.
func (s *Service) Index(ctx context.Context, secret string) ([]Entry, error) {
	token, err := s.use(ctx, secret)
	if err != nil {
		return nil, err
	}
	names, err := s.candidates(ctx, token.TeamID)
	if err != nil {
		return nil, err
	}
	entries, err := s.entries(ctx, token.TeamID, names, len(names), func(string) bool { return true })
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Problem != "" }), err
}

// Package returns one package of a token's feed.
func (s *Service) Package(ctx context.Context, secret, name string) (*feed.Package, error) {
	token, err := s.use(ctx, secret)
	if err != nil {
		return nil, err
	}
	p, _, err := s.pack(ctx, token.TeamID, name)
	if err == nil && (p == nil || p.Problem != "") {
		return nil, fault.New(fault.NotFound, "This feed has no package %q.", text.Clip(name, 100))
	}
	return p, err
}

// candidates names the skills that may be in a team's feed, in the order of their packages' names.
func (s *Service) candidates(ctx context.Context, teamID int64) ([]string, error) {
	names, err := query.FeedCandidates(s.DB.Read(ctx), teamID)
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(feed.Name(a), feed.Name(b)) })
	return names, err
}

// entries packs the named skills in turn, until it has limit of them.
func (s *Service) entries(ctx context.Context, teamID int64, names []string, limit int, shown func(name string) bool) (entries []Entry, err error) {
	for _, name := range names {
		if len(entries) == limit {
			break
		}
		p, version, err := s.pack(ctx, teamID, name)
		if err != nil {
			return nil, err
		}
		if p != nil && shown(name) {
			entries = append(entries, Entry{name, version, p.Name, p.Description, p.Digest, p.Problem, p.Files.Paths()})
		}
	}
	return entries, nil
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
