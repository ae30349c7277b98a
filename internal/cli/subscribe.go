package cli

import (
	"context"
	"errors"

	"skillyard/internal/client"
)

type subscribeCommand struct {
	Skill    string `arg:"" optional:"" help:"The skill's name."`
	Category string `placeholder:"NAME" help:"In place of a skill: all of a category's skills, and later ones."`
	Ceiling  string `placeholder:"AMOUNT" help:"The most that one call may ever cost."`
	Team     string `placeholder:"TEAM" help:"Who subscribes, if you are in several teams."`
	Range    string `placeholder:"RANGE" help:"The versions to follow, such as 1.x or ~1.2, if not the current major."`
	Reason   string `placeholder:"TEXT" help:"For the skill's owner, if the subscription needs approval."`
	connection
	scriptable
}

// Validate makes naming both or neither a wrong usage.
func (c *subscribeCommand) Validate() error {
	if (c.Skill == "") == (c.Category == "") {
		return errors.New("name a skill or give --category, but not both")
	}
	return nil
}

func (c *subscribeCommand) Run(ctx context.Context, t Terminal) error {
	server, team, err := c.connectFor(ctx, c.Team)
	if err != nil {
		return err
	}
	reply, err := server.Subscribe(ctx, team, client.SubscriptionRequest{Skill: c.Skill, Category: c.Category, PriceCeiling: c.Ceiling, Range: c.Range, Reason: c.Reason})
	switch sub := reply.Value; {
	case err != nil:
		return err
	case c.JSON:
		t.json(reply.Raw)
	case sub.Category != "":
		t.say("Subscribed %s to the category %s. Skills that it can call by that now: %d.", team, sub.Category, sub.Skills)
	case sub.Status == "pending":
		t.say("Asked for %s %s (%s). %s can call it once the owner approves.", sub.Skill, sub.Range, price(sub.Price, sub.Unit), team)
	default:
		t.say("Subscribed %s to %s %s (%s).", team, sub.Skill, sub.Range, price(sub.Price, sub.Unit))
	}
	return nil
}
