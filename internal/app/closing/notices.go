package closing

import (
	"fmt"
	"maps"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/notify"
	"skillyard/internal/query"
)

// tellOfRefund tells each team that got money back, and each that gave it, once.
func tellOfRefund(ch *core.Change, c *ledger.Correction) error {
	shares, err := c.Shares(ch.Tx)
	if err != nil {
		return err
	}
	paid, earned := map[int64]ledger.Share{}, map[int64]ledger.Share{}
	add := func(sum, share ledger.Share) ledger.Share {
		return ledger.Share{Calls: sum.Calls + share.Calls, Cost: sum.Cost + share.Cost}
	}
	for _, share := range shares {
		paid[share.TeamID], earned[share.ProviderTeamID] = add(paid[share.TeamID], share), add(earned[share.ProviderTeamID], share)
	}
	if err := tellTeams(ch, c, paid, "%s gets %s back for %s: %s"); err != nil {
		return err
	}
	return tellTeams(ch, c, earned, "%s earns %s less, by a refund of %s: %s")
}

func tellTeams(ch *core.Change, c *ledger.Correction, sums map[int64]ledger.Share, format string) error {
	settings, err := ledger.ReadSettings(ch.Tx)
	if err != nil {
		return err
	}
	named, err := query.CorrectionByID(ch.Tx, c.ID)
	if err != nil {
		return err
	}
	for _, teamID := range slices.Sorted(maps.Keys(sums)) {
		var team identity.Team
		if err := ch.Take(&team, teamID).Error; err != nil {
			return err
		}
		calls, link := "a call to "+named.Skill, "/teams/"+team.Slug+"/billing/statements"
		if n := sums[teamID].Calls; n > 1 {
			calls = fmt.Sprintf("%d calls to %s", n, named.Skill)
		}
		if c.CallID != nil {
			link = "/calls/" + c.CallID.String()
		}
		title := fmt.Sprintf(format, team.Name, (-sums[teamID].Cost).String()+" "+settings.Currency, calls, c.Reason)
		if err := ch.NotifyOwners(teamID, notify.Message{Kind: "billing.refund", Title: title, Link: link}); err != nil {
			return err
		}
	}
	return nil
}

func statementPath(team, month string) string {
	return "/teams/" + team + "/billing/statements/" + month
}
