package cli

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"skillyard/internal/client"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
	"skillyard/internal/runner"
)

type tryCommand struct {
	Path string `arg:"" predictor:"path" help:"A folder, a repository, a manifest file, a zip or a tar.gz."`
	inputFlag
	Skill   string   `placeholder:"NAME" help:"Which skill, if there are several."`
	With    []string `placeholder:"PATH" sep:"none" predictor:"path" help:"Where else to find skills that it calls. May be repeated."`
	Machine machine  `embed:"" group:"This machine:"`
	reading
	scriptable
}

func (c *tryCommand) Run(ctx context.Context, t Terminal) error {
	source, err := c.read(c.Path)
	if err != nil {
		return err
	}
	skill, err := source.skill(c.Skill)
	if err != nil {
		return err
	}
	input, err := c.input(ctx, t)
	if err != nil {
		return err
	}
	if limit := int64(c.Machine.MaxCallSize); int64(len(input)) > limit {
		return fault.TooBig("The input", limit)
	}
	needed, err := c.needed(source, skill.Manifest)
	if err != nil {
		return err
	}
	reply, metadata, err := c.attempt(ctx, t, skill, needed, input)
	if err != nil {
		return err
	}
	if reply.Log != "" {
		t.note("%s", strings.TrimRight(reply.Log, "\n"))
	}
	switch failed := reply.Outcome != gateway.Succeeded; {
	case reply.Outcome == gateway.Pending:
		t.json(map[string]any{"status": "pending", "task_id": reply.TaskID, "metadata": metadata})
		t.note("%s %s: pending. Only a server can take its callback.", metadata.Skill, metadata.Version)
	case failed && c.JSON:
		p := problemOf(reply.Err)
		p.Metadata = metadata
		t.json(p)
		return errReported
	case failed:
		return reply.Err
	case c.JSON:
		t.json(struct {
			Status   string          `json:"status"`
			Data     json.RawMessage `json:"data"`
			Metadata client.Metadata `json:"metadata"`
		}{"success", reply.Data, metadata})
	default:
		t.json(reply.Data)
		t.note("%s %s: success in %.1f ms", metadata.Skill, metadata.Version, metadata.DurationMS)
	}
	return nil
}

// attempt takes a call through the gateway's stages that need no server.
func (c *tryCommand) attempt(ctx context.Context, t Terminal, skill manifest.Skill, needed []*manifest.Skill, input json.RawMessage) (reply gateway.Reply, metadata client.Metadata, err error) {
	m := skill.Manifest
	runners, err := c.Machine.runners(t)
	if err != nil {
		return reply, metadata, err
	}
	defer runners.Close()
	defer t.progress("")
	own, err := ready(ctx, t, runners, skill)
	if err != nil {
		return reply, metadata, err
	}
	peers := make([]runner.Peer, len(needed))
	for i, other := range needed {
		if peers[i], err = ready(ctx, t, runners, *other); err != nil {
			return reply, metadata, err
		}
	}
	if input, err = gateway.PrepareInput(own.Input, input); err != nil {
		return reply, metadata, err
	}

	t.progress("Running %s…", m.Name)
	began := time.Now()
	id := gateway.NewCallID(began).String()
	metadata = client.Metadata{CallID: id, TraceID: strings.ReplaceAll(id, "-", ""), Skill: m.Name, Version: m.Version, Cost: money.Amount(0).String()}
	metadata.Audit.Timestamp = began.UTC().Format(time.RFC3339Nano)
	reply = runners.RunOnce(ctx, own.Runnable, own.Environment, input, peers...)
	metadata.DurationMS = float64(time.Since(began).Microseconds()) / 1000
	return reply, metadata, ctx.Err()
}
