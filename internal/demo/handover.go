package demo

import (
	"context"

	"skillyard/internal/authz"
)

// offerASkill leaves a handover for Demo Owner to accept or decline.
func offerASkill(s *story) {
	const skill = "find_meeting_times"
	s.on(days-1, ownerOf(offerings[skill].team), func(ctx context.Context, owner authz.Actor) error {
		_, err := s.app.Publishing.HandOver(ctx, owner, skill, support, "")
		return err
	})
}
