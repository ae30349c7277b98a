package fleet

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/device"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Report records a device's counts. It passes over those of versions that the team cannot have pulled, so
// that one of them does not hold up the rest. Like a call, a report has no audit entry.
func (s *Service) Report(ctx context.Context, actor authz.Actor, counts []device.Count) (ignored int, err error) {
	teamID, err := s.teamOf(actor)
	if err != nil {
		return 0, err
	}
	if len(counts) == 0 || len(counts) > device.MaxCounts {
		return 0, fault.Field("counts", "A report holds 1 to %d counts.", device.MaxCounts)
	}
	names := make([]string, len(counts))
	for i, count := range counts {
		if err := count.Check(); err != nil {
			return 0, err
		}
		names[i] = count.Skill
	}
	versions, err := query.EdgeVersions(s.DB.Read(ctx), teamID, names)
	if err != nil {
		return 0, err
	}
	ids := map[[2]string]int64{}
	for _, v := range versions {
		ids[[2]string{v.Name, v.Version}] = v.ID
	}
	var tallies []device.Tally
	for _, count := range counts {
		if id, known := ids[[2]string{count.Skill, count.Version}]; known {
			tallies = append(tallies, device.Tally{Count: count, VersionID: id})
		}
	}
	return len(counts) - len(tallies), device.Record(s.DB.Read(ctx), teamID, actor.AgentID, tallies, s.Clock.Now())
}

// Days lists what a team's devices reported, and what others' reported of its skills.
func (s *Service) Days(ctx context.Context, actor authz.Actor, slug string, page paging.Request) (paging.Page[query.EdgeDay], error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadCalls, slug)
	if err != nil {
		return paging.Page[query.EdgeDay]{}, err
	}
	return query.EdgeDays(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadCalls), team.ID, page)
}
