package cli

import (
	"context"
	"errors"
	"fmt"

	"skillyard/internal/client"
)

type publishCommand struct {
	Path       string `arg:"" predictor:"path" help:"A folder, a repository, a manifest file, a zip or a tar.gz."`
	Team       string `placeholder:"TEAM" help:"Who publishes, if you are in several teams."`
	Promote    bool   `xor:"release" help:"Make a later version live at once."`
	Hotfix     bool   `xor:"release" help:"Make a patch live at once, with no canary."`
	Shadow     bool   `xor:"release" help:"Make a later version wait, and run on copies of calls."`
	SunsetDays int    `placeholder:"DAYS" help:"For a new major: the days that the old ones get, if more than 7."`
	Draft      bool   `xor:"release" help:"Replace the skill's draft, which only your team can call."`
	Online     bool   `help:"Also run the examples that need the network or a secret."`
	reading
	connection
	scriptable
}

func (c *publishCommand) Run(ctx context.Context, t Terminal) error {
	source, err := c.read(c.Path)
	if err != nil {
		return err
	}
	server, team, err := c.connectFor(ctx, c.Team)
	if err != nil {
		return err
	}
	if !c.Draft {
		latest, err := source.isLatest(ctx, server, team)
		if err != nil {
			return err
		}
		if latest {
			c.sayNothingNew(t)
			return nil
		}
	}
	packed, err := source.files.Zip()
	if err != nil {
		return err
	}
	t.progress("Sending %s, which the server then checks…", count(len(source.files), "file"))
	reply, err := server.Publish(ctx, team, client.Upload{
		Bundle: packed, Promote: c.Promote, Hotfix: c.Hotfix, Shadow: c.Shadow, SunsetDays: c.SunsetDays, Draft: c.Draft, Online: c.Online,
	})
	t.progress("")
	if nothingNew(err) {
		c.sayNothingNew(t)
		return nil
	}
	if refusal, ok := errors.AsType[*client.Error](err); ok && len(refusal.Findings) > 0 && !c.JSON {
		t.note("%sskillyard: Nothing was published: %s.", findingsText(source.place(refusal.Findings)), count(len(refusal.Findings.Errors()), "error"))
		return errReported
	}
	if err != nil {
		return err
	}
	if c.JSON {
		t.json(reply.Raw)
		return nil
	}
	items := reply.Value.Items
	if len(items) == 0 {
		items = append(items, reply.Value.Published)
	}
	for _, item := range items {
		t.findings(source.place(item.Findings))
		t.say("%s", c.outcome(item))
	}
	return nil
}

func (c *publishCommand) outcome(p client.Published) string {
	if c.Draft {
		return fmt.Sprintf("Saved a draft of %s. Your team can run it with `skillyard call %[1]s --version draft`.", p.Name)
	}
	published := fmt.Sprintf("Published %s %s", p.Name, p.Version)
	switch {
	case p.Status != "active":
		return fmt.Sprintf("%s. Its status is %s.", published, p.Status)
	case p.Rollout == "canary":
		return fmt.Sprintf("%s as a canary, on %d%% of calls.", published, p.Percent)
	case c.Shadow:
		return published + ". It runs in shadow until it is promoted."
	case p.Rollout == "waiting":
		return published + ". It takes calls once it is promoted."
	}
	return published + "."
}
