package publishing

import (
	"context"
	"fmt"
	"slices"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/gate"
	"skillyard/internal/gateway"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
	"skillyard/internal/subscription"
)

// Check runs the admission gate on an upload, against the live catalogue, and changes nothing.
// An empty slug means the actor's only team.
func (s *Service) Check(ctx context.Context, actor authz.Actor, slug string, upload Upload) (gate.Report, error) {
	team, files, done, err := s.receive(ctx, actor, slug, upload)
	defer done()
	if err != nil {
		return gate.Report{}, err
	}
	return s.check(ctx, team, files, upload)
}

func (s *Service) check(ctx context.Context, team identity.Team, files bundle.Files, upload Upload) (gate.Report, error) {
	view := teamView{s, team.ID}
	return s.config.Gate.Check(ctx, files, gate.Options{Online: upload.Online, Draft: upload.Draft, Catalogue: view, Environment: view.environment})
}

// receive waits for the upload's turn and unpacks it. Call done afterwards, also after an error.
func (s *Service) receive(ctx context.Context, actor authz.Actor, slug string, upload Upload) (team identity.Team, files bundle.Files, done func(), err error) {
	if team, err = s.publisher(ctx, actor, slug); err != nil {
		return team, nil, func() {}, err
	}
	turn, err := s.turns.take(ctx, team.ID)
	if err == nil {
		files, err = upload.files(s.config.MaxBundleBytes, func(bytes int64) error { return turn.reserve(ctx, bytes) })
	}
	return team, files, turn.end, err
}

func (s *Service) publisher(ctx context.Context, actor authz.Actor, slug string) (identity.Team, error) {
	if slug == "" {
		if s.Policy.Scope(actor, authz.Publish).Empty() {
			return identity.Team{}, s.Authorize(actor, authz.Publish, authz.Org())
		}
		seats := slices.DeleteFunc(slices.Clone(actor.Teams), func(seat authz.Seat) bool {
			return !s.Policy.Allows(actor, authz.Publish, authz.Team(seat.TeamID))
		})
		if len(seats) != 1 {
			return identity.Team{}, fault.Field("team", "Name the team that publishes in the field team.")
		}
		slug = seats[0].Slug
	}
	return s.TeamFor(ctx, actor, authz.Publish, slug)
}

// teamView is the catalogue as one team sees it.
type teamView struct {
	*Service
	teamID int64
}

func (t teamView) environment(ctx context.Context, m *manifest.Manifest) (*gateway.Environment, []string, error) {
	return t.config.Environment.ForUpload(ctx, t.teamID, m)
}

func (t teamView) Lookup(ctx context.Context, name string) (*gate.Known, error) {
	tx := t.DB.Read(ctx)
	listing, err := catalog.Find(tx, name)
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	known := &gate.Known{Name: listing.Name, Own: listing.TeamID == t.teamID}
	if !listing.SeenBy(t.teamID) {
		return known, nil
	}
	sub, err := subscription.FindOpen(tx, t.teamID, listing.ID)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return nil, err
	}
	known.Callable = known.Own || sub.Status == subscription.Active
	for _, v := range listing.Versions {
		known.Versions = append(known.Versions, gate.KnownVersion{
			Manifest: v.Manifest, Digest: v.BundleDigest, Usable: v.Usable(t.Clock.Now()), Covered: known.Own || sub.Covers(v.Number()),
			Withdrawn: v.Rollout == catalog.Withdrawn,
		})
	}
	return known, nil
}

func (t teamView) Similar(ctx context.Context, words string) (neighbours []gate.Neighbour, err error) {
	cards, err := t.config.Marketplace.Similar(ctx, t.teamID, words)
	for _, card := range cards {
		neighbours = append(neighbours, gate.Neighbour{Name: card.Name, Description: card.Description})
	}
	return neighbours, err
}

func (t teamView) Waiver(ctx context.Context, name string) (string, error) {
	waiver, err := catalog.WaiverFor(t.DB.Read(ctx), t.teamID, name)
	if waiver.ID == 0 {
		return "", err
	}
	return fmt.Sprintf("Waived by %s on %s: %s", waiver.GrantedBy, waiver.CreatedAt.UTC().Format(time.DateOnly), waiver.Reason), nil
}
