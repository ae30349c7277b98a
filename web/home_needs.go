package web

import (
	"context"
	"fmt"

	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/views"
)

// needSources lists what the home page asks about, the most pressing first. Each gets the context that
// views are drawn in, and returns only what this person can act on.
var needSources = []func(context.Context, *visit) ([]views.Need, error){
	alertNeeds, runNeeds, keyNeeds, closingNeeds, budgetNeeds, budgetRequestNeeds, requestNeeds, curationNeeds, offerNeeds, flagNeeds, priceNeeds, deprecationNeeds,
}

const dayLayout = "January 2, 2006"

func (v *visit) needs() (all []views.Need, err error) {
	ctx, err := v.viewContext()
	if err != nil {
		return nil, err
	}
	for _, source := range needSources {
		found, err := source(ctx, v)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func needsOf[T any](items []T, describe func(T) views.Need) (needs []views.Need) {
	for _, item := range items {
		needs = append(needs, describe(item))
	}
	return needs
}

func requestNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	requests, err := v.app.Marketplace.RequestsToDecide(ctx, v.actor, paging.Request{})
	return needsOf(requests.Items, func(r query.Subscription) views.Need {
		return views.Need{Icon: "plug", Title: r.TeamName + " asks for " + r.Skill, Text: r.Reason, Verb: "Decide", URL: views.SkillURL(r.Skill) + "/subscribers"}
	}), err
}

func curationNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	if !v.may(authz.Curate, authz.Org()) {
		return nil, nil
	}
	queue, err := v.app.Publishing.ReviewQueue(ctx, v.actor, paging.Request{})
	return needsOf(queue.Items, func(skill query.SkillInReview) views.Need {
		return views.Need{
			Icon: "audit", Title: skill.Name + " waits for a review", Text: "Only " + skill.TeamName + " can use it until it is approved.",
			Verb: "Review", URL: views.ReviewsURL,
		}
	}), err
}

func offerNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	offers, err := v.app.Attention.Offers(ctx, v.actor)
	return needsOf(offers, func(o query.Offer) views.Need {
		return views.Need{
			Icon: "team", Title: o.FromName + " offers you " + o.Skill, Text: "If you accept, " + o.ToName + " runs it and earns from it.",
			Verb: "See offer", URL: views.SkillURL(o.Skill),
		}
	}), err
}

func priceNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	rises, err := v.app.Attention.PriceRises(ctx, v.actor)
	return needsOf(rises, func(r query.PriceRise) views.Need { return views.PriceNeed(ctx, r) }), err
}

func deprecationNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	found, err := v.app.Attention.Deprecations(ctx, v.actor)
	return needsOf(found, func(d query.Deprecation) views.Need {
		text := fmt.Sprintf("No other version is in the range that %s subscribes to, %s.", d.TeamName, d.VersionRange)
		if d.Called {
			text = d.TeamName + " called it in the last week."
		}
		if d.Successor != "" {
			text += " Move to " + d.Successor + "."
		}
		return views.Need{
			Icon: "calendar", Title: fmt.Sprintf("%s %s stops on %s", d.Skill, d.Version, d.RetiresAt.UTC().Format(dayLayout)),
			Text: text, Verb: "See versions", URL: views.SkillURL(d.Skill) + "/versions",
		}
	}), err
}
