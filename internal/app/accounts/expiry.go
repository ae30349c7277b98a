package accounts

import (
	"context"
	"fmt"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
)

// WarnOfExpiry tells a team of its keys, and a person of their tokens, two weeks and one day before they expire.
func (s *Service) WarnOfExpiry(ctx context.Context) error {
	return s.QuietChange(ctx, authz.System(), func(ch *core.Change) error {
		due, err := identity.ClaimWarnings(ch.Tx, ch.Now)
		for i := 0; i < len(due) && err == nil; i++ {
			err = warnOfExpiry(ch, due[i])
		}
		return err
	})
}

func warnOfExpiry(ch *core.Change, c identity.Credential) error {
	if c.UserID != nil {
		return ch.Notify([]int64{*c.UserID}, notify.Message{
			Kind: "token.expiring", Title: "Your token " + c.Name + " expires on " + moment(*c.ExpiresAt) + ".", Link: "/account",
		})
	}
	agent, err := identity.AgentByID(ch.Tx, *c.AgentID)
	if err != nil {
		return err
	}
	team, err := identity.TeamByID(ch.Tx, agent.TeamID)
	if err != nil || team.ArchivedAt != nil {
		return err
	}
	return ch.NotifyTeam(team.ID, authz.ManageAgents, notify.Message{
		Kind: "key.expiring", Title: "The key of " + agent.Name + " expires on " + moment(*c.ExpiresAt) + ". Rotate it before then.",
		Link: fmt.Sprintf("/teams/%s/agents/%d/keys", team.Slug, agent.ID),
	})
}
