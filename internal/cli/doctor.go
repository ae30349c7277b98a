package cli

import (
	"context"
	"slices"

	"skillyard/internal/config"
	"skillyard/internal/server/doctor"
)

type doctorCommand struct {
	config.Server
	MailTo string `placeholder:"ADDRESS" help:"Also send a mail to this address."`
	scriptable
}

func (c *doctorCommand) Run(ctx context.Context, t Terminal) error {
	findings := doctor.Examine(ctx, c.Server, c.MailTo)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failed := slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Verdict == doctor.Failed })
	if c.JSON {
		t.json(map[string]any{"ok": !failed, "items": findings})
	} else {
		for _, f := range findings {
			t.say("%-8s %-12s %s", f.Verdict, f.Check, oneLine(f.Message))
			if f.Fix != "" {
				t.say("%21s Fix: %s", "", f.Fix)
			}
		}
	}
	if failed {
		return errReported
	}
	return nil
}
