package web

import (
	"context"

	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/views"
)

func keyNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	keys, err := v.app.Attention.ExpiringKeys(ctx, v.actor)
	return needsOf(keys, func(k query.ExpiringKey) views.Need {
		verb, text := " expires on ", "From then on its calls are refused."
		if !k.ExpiresAt.After(v.app.Clock.Now()) {
			verb, text = " expired on ", "Its calls are refused."
		}
		return views.Need{
			Icon: "key", Title: "The key of " + k.Agent + verb + k.ExpiresAt.UTC().Format(dayLayout), Text: text,
			Verb: "Rotate", URL: views.AgentKeysURL(k.Team, k.AgentID),
		}
	}), err
}

func flagNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	flagged, err := v.app.Accounts.FlaggedSkills(ctx, v.actor, paging.Request{})
	return needsOf(flagged.Items, func(s query.FlaggedSkill) views.Need {
		return views.Need{
			Icon: "people", Title: s.Name + " needs an owner", Text: "It was left to " + s.TeamName + " by " + s.LeftBy + ", now deactivated.",
			Verb: "Take over", URL: views.SkillURL(s.Name),
		}
	}), err
}
