package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/client"
)

type traceCommand struct {
	ID string `arg:"" help:"The call's id, or its trace's."`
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
	call, trace := reply.Value, reply.Value.Trace
	t.table(callFacts(call))
	if steps := traceSteps(trace); len(steps) > 0 {
		t.say("")
		t.table(append([][]string{{"AT", "TOOK", "STEP", "WHAT HAPPENED"}}, steps...))
	}
	if call.Data != nil {
		t.say("\nThe answer:")
		t.json(call.Data)
	}
	if trace.Log != "" {
		t.say("\nThe skill printed:\n    %s", indented(trace.Log))
	}
	if len(trace.OtherCalls) > 0 {
		var rows [][]string
		for _, other := range trace.OtherCalls {
			rows = append(rows, []string{other.CallID, other.Skill, other.Outcome})
		}
		t.say("\nOther calls in this trace, newest first:")
		t.table(rows)
	}
	return nil
}

func callFacts(call client.Result) [][]string {
	m, trace := call.Metadata, call.Trace
	took, cost := millis(m.DurationMS), m.Cost
	if call.Pending.State != "" {
		took, cost = "", ""
	}
	return slices.DeleteFunc([][]string{
		{"call", m.CallID}, {"trace", m.TraceID}, {"made by", trace.ParentCallID},
		{"skill", m.Skill + " " + m.Version + " by " + trace.ProviderTeam}, {"why this version", trace.VersionReason},
		{"began", m.Audit.Timestamp}, {"took", took}, {"cost", cost}, {"held", call.Pending.Held},
		{"outcome", joined(": ", trace.Outcome, joined(". ", call.Pending.State, call.Pending.WaitsFor))}, {"error", joined(": ", call.Code, call.Message)},
		{"caller", joined(", of ", trace.Caller, trace.Team)}, {"transport", trace.Transport},
		{"end user", trace.UserID}, {"task", trace.Task}, {"purpose", trace.Purpose}, {"consent", trace.ConsentID},
		{"input", payloadLine(trace.Input)}, {"output", payloadLine(trace.Output)},
	}, func(row []string) bool { return row[1] == "" })
}

func payloadLine(p client.Payload) string {
	if p.Hash == "" {
		return ""
	}
	return joined(": ", count(p.Bytes, "byte")+", hash "+p.Hash, p.Preview)
}

// traceSteps gives a row for each step, in order of time.
func traceSteps(trace client.Trace) (rows [][]string) {
	type step struct {
		at   float64
		rows [][]string
	}
	var steps []step
	if trace.HeldMS > 0 {
		steps = append(steps, step{0, [][]string{{millis(0), millis(trace.HeldMS), "hold", "checked and held"}}})
	}
	for _, d := range trace.Decisions {
		steps = append(steps, step{d.AtMS, [][]string{{millis(d.AtMS), "", d.Stage, joined(" See call ", d.Reason, d.CallID)}}})
	}
	for i, a := range trace.Attempts {
		lines := [][]string{{millis(a.StartMS), millis(a.DurationMS), fmt.Sprint("attempt ", i+1), joined(": ", a.Outcome, a.Code, a.Message)}}
		if a.DNSMS+a.ConnectMS+a.TLSMS > 0 {
			lines = append(lines, []string{"", "", "", fmt.Sprintf("DNS %s, connect %s, TLS %s, run %s",
				millis(a.DNSMS), millis(a.ConnectMS), millis(a.TLSMS), millis(a.RunMS))})
		}
		for _, blocked := range a.Blocked {
			lines = append(lines, []string{"", "", "blocked", blocked})
		}
		steps = append(steps, step{a.StartMS, lines})
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	for _, s := range steps {
		rows = append(rows, s.rows...)
	}
	return rows
}

func millis(ms float64) string { return fmt.Sprintf("%.1f ms", ms) }

// joined leaves out the parts that are empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
