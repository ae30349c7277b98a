package invoking

import (
	"context"

	"skillyard/internal/alert"
)

// degradedVersion is the version of a skill that an alert has degraded, or 0. One reading serves every skill.
func (s *Service) degradedVersion(ctx context.Context, skillID int64) (int64, error) {
	versions, err := s.degraded.Get(struct{}{}, func() (map[int64]int64, error) { return alert.DegradedVersions(s.DB.Read(ctx)) })
	return versions[skillID], err
}
