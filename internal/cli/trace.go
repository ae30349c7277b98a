package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

type traceCommand struct {
	ID string `arg:"" help:"The call's id."`
	connection
	scriptable
}

func (c *traceCommand) Run(ctx context.Context, t Terminal) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	reply, err := server.Call(ctx, c.ID)
	if err != nil {
		return err
	}
	if c.JSON {
		t.json(reply.Raw)
		return nil
	}
	call, m := reply.Value, reply.Value.Metadata
	rows := [][]string{
		{"call", m.CallID}, {"trace", m.TraceID}, {"skill", m.Skill + " " + m.Version}, {"began", m.Audit.Timestamp},
		{"took", fmt.Sprintf("%.1f ms", m.DurationMS)}, {"cost", m.Cost}, {"status", call.Status},
	}
	if call.Code != "" {
		rows = append(rows, []string{"error", call.Code + ": " + call.Message})
	}
	var log string
	for _, name := range slices.Sorted(maps.Keys(call.Trace)) {
		var value string
		if json.Unmarshal(call.Trace[name], &value) != nil {
			value = string(call.Trace[name])
		}
		if name == "log" {
			log = value
		} else {
			rows = append(rows, []string{strings.ReplaceAll(name, "_", " "), value})
		}
	}
	t.table(rows)
	if call.Data != nil {
		t.say("\nThe answer:")
		t.json(call.Data)
	}
	if log != "" {
		t.say("\nThe skill printed:\n    %s", indented(log))
	}
	return nil
}
