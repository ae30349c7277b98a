package cli

import "context"

type cancelCommand struct {
	ID string `arg:"" help:"The pending call's id."`
	connection
	scriptable
}

func (c *cancelCommand) Run(ctx context.Context, t Terminal) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	reply, err := server.Cancel(ctx, c.ID)
	if err != nil {
		return err
	}
	if c.JSON {
		t.json(reply.Raw)
		return nil
	}
	t.say("%s", reply.Value.Message)
	return nil
}
