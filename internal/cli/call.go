package cli

import (
	"context"

	"skillyard/internal/client"
)

type callCommand struct {
	Skill string `arg:"" help:"The skill's name."`
	inputFlag
	Version        string `placeholder:"VERSION" help:"A version, a range, or draft."`
	Team           string `placeholder:"TEAM" help:"Who pays, if several of your teams may call the skill."`
	IdempotencyKey string `placeholder:"KEY" help:"For 24 hours, the same key gets the first answer and no second charge."`
	Task           string `placeholder:"TEXT" help:"The words that led to this call."`
	UserID         string `name:"user-id" placeholder:"ID" help:"The end user for whom the call is made."`
	Purpose        string `placeholder:"TEXT" help:"Why the end user's data is used."`
	ConsentID      string `name:"consent-id" placeholder:"ID" help:"The record of the end user's consent."`
	Async          bool   `help:"Queue the call, and print its id without waiting for its result."`
	connection
	scriptable
}

func (c *callCommand) Run(ctx context.Context, t Terminal) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	input, err := c.input(ctx, t)
	if err != nil {
		return err
	}
	t.progress("Calling %s…", c.Skill)
	reply, err := server.Invoke(ctx, c.Skill, client.Invocation{
		Input: input, Version: c.Version, Team: c.Team, IdempotencyKey: c.IdempotencyKey,
		Task: c.Task, UserID: c.UserID, Purpose: c.Purpose, ConsentID: c.ConsentID, Async: c.Async,
	})
	t.progress("")
	if err != nil {
		return err
	}
	if c.JSON {
		t.json(reply.Raw)
		return nil
	}
	m := reply.Value.Metadata
	if reply.Value.Status == "pending" {
		t.say("%s", m.CallID)
		t.note("%s %s: pending. `skillyard trace %s` shows how it stands, and its result once it has ended.", m.Skill, m.Version, m.CallID)
		return nil
	}
	t.json(reply.Value.Data)
	t.note("%s %s: %s in %.1f ms, cost %s, call %s", m.Skill, m.Version, reply.Value.Status, m.DurationMS, m.Cost, m.CallID)
	return nil
}
