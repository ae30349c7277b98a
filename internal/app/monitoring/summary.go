package monitoring

import (
	"context"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
	"skillyard/internal/health"
)

// Summary is how a skill did over a window.
type Summary struct {
	Window health.Window
	health.Measure
	// Breaker is the worst stage among the versions that take calls.
	Breaker gateway.Stage
}

// Summary measures all of a skill's published versions over the window with that name.
func (s *Service) Summary(ctx context.Context, actor authz.Actor, name, window string) (Summary, error) {
	return s.VersionSummary(ctx, actor, name, "", window)
}

// VersionSummary is Summary for one version, unless that is "".
func (s *Service) VersionSummary(ctx context.Context, actor authz.Actor, name, version, window string) (summary Summary, err error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.ReadCatalog, name)
	if err != nil {
		return summary, err
	}
	if summary.Window, err = health.WindowNamed(window); err != nil {
		return summary, err
	}
	rows, err := health.Rows(tx, summary.Window.Grain, summary.Window.Since(s.Clock.Now()), listing.ID)
	if err != nil {
		return summary, err
	}
	versions := slices.DeleteFunc(slices.Clone(listing.Versions), func(v *catalog.Version) bool { return listing.Share(v) == 0 })
	if version != "" {
		one, err := core.VersionOf(listing, version)
		if err != nil {
			return summary, err
		}
		versions, rows = []*catalog.Version{one}, slices.DeleteFunc(rows, func(r health.Row) bool { return r.VersionID != one.ID })
	}
	summary.Measure, summary.Breaker = health.Sum(rows), s.worstStage(versions)
	return summary, nil
}

var stagesWorstLast = []gateway.Stage{gateway.Closed, gateway.Warning, gateway.Degraded, gateway.HalfOpen, gateway.Open}

func (s *Service) worstStage(versions []*catalog.Version) gateway.Stage {
	worst := 0
	for _, v := range versions {
		worst = max(worst, slices.Index(stagesWorstLast, s.breakerStage(gateway.Content{VersionID: v.ID, Digest: v.BundleDigest})))
	}
	return stagesWorstLast[worst]
}
