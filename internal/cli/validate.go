package cli

import (
	"context"

	"github.com/alecthomas/kong"

	"skillyard/internal/client"
	"skillyard/internal/gate"
	"skillyard/internal/manifest"
)

type validateCommand struct {
	Path    string  `arg:"" predictor:"path" help:"A folder, a repository, a manifest file, a zip or a tar.gz."`
	Format  string  `default:"text" enum:"text,json,github" help:"text, json, or github for annotations in GitHub Actions."`
	Online  bool    `help:"Also run the examples that need the network or a secret."`
	Team    string  `placeholder:"TEAM" group:"Server:" help:"Ask the server, which also checks against its catalogue, as this team."`
	Machine machine `embed:"" group:"This machine:"`
	reading
	connection
	scriptable
}

func (c *validateCommand) wantsJSON() bool { return c.JSON || c.Format == "json" }

func (c *validateCommand) Run(ctx context.Context, t Terminal, line *kong.Context) error {
	check := c.checkHere
	if c.Team != "" || typedFlag(line, "Server:") != "" {
		if flag := typedFlag(line, machineGroup); flag != "" {
			return usage("--%s is for a check on this machine, and the server has its own settings.", flag)
		}
		check = c.checkOnServer
	}
	source, err := c.read(c.Path)
	if err != nil {
		return err
	}
	verdict, err := check(ctx, t, source)
	t.progress("")
	if err != nil {
		return err
	}
	verdict.Findings = source.place(verdict.Findings)
	for i, item := range verdict.Items {
		verdict.Items[i].Findings = source.place(item.Findings)
	}
	c.print(t, verdict)
	if !verdict.OK {
		return errReported
	}
	return nil
}

// typedFlag names a flag of the group that is on the command line, not just in a variable.
func typedFlag(line *kong.Context, group string) string {
	for _, step := range line.Path {
		if step.Flag != nil && !step.Resolved && step.Flag.Group != nil && step.Flag.Group.Key == group {
			return step.Flag.Name
		}
	}
	return ""
}

func (c *validateCommand) checkHere(ctx context.Context, t Terminal, source source) (client.Verdict, error) {
	t.progress("Reading %s…", c.Path)
	runners, err := c.Machine.runners(t)
	if err != nil {
		return client.Verdict{}, err
	}
	defer runners.Close()
	options := gate.Options{Online: c.Online, Progress: func(done, total int, name string) {
		t.progress("Checked %d of %d: %s", done, total, name)
	}}
	if c.Online {
		options.Environment = t.ownVariables
	}
	report, err := gate.New(runners).Check(ctx, source.files, options)
	if err != nil {
		return client.Verdict{}, err
	}
	verdict := client.Verdict{OK: len(report.Findings().Errors()) == 0, Findings: report.Findings(), Items: []client.Checked{}}
	for _, skill := range report.Skills {
		verdict.Items = append(verdict.Items, client.Checked{
			Name: skill.Manifest.Name, Version: skill.Manifest.Version, Score: skill.Findings.Score(), Findings: skill.Findings,
		})
	}
	return verdict, nil
}

func (c *validateCommand) checkOnServer(ctx context.Context, t Terminal, source source) (client.Verdict, error) {
	server, team, err := c.connectFor(ctx, c.Team)
	if err != nil {
		return client.Verdict{}, err
	}
	packed, err := source.files.Zip()
	if err != nil {
		return client.Verdict{}, err
	}
	t.progress("Sending %s, which the server then checks…", count(len(source.files), "file"))
	reply, err := server.Validate(ctx, team, client.Upload{Bundle: packed, Online: c.Online})
	return reply.Value, err
}

func (c *validateCommand) print(t Terminal, verdict client.Verdict) {
	switch {
	case c.wantsJSON():
		t.json(verdict)
		return
	case c.Format == "github":
		t.annotations(news(verdict))
	default:
		t.findings(news(verdict))
	}
	for _, item := range verdict.Items {
		switch name := oneLine(item.Name + " " + item.Version); {
		case len(item.Findings.Errors()) > 0:
			t.say("failed  %s", name)
		case item.Findings.Has(manifest.RuleUnchanged):
			t.say("same    %s, already published", name)
		default:
			t.say("ok      %s, quality %d of 100", name, item.Score)
		}
	}
	t.say("%s checked, %s.", count(len(verdict.Items), "skill"), count(len(verdict.Findings.Errors()), "error"))
}
