package views

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"skillyard/internal/app/history"
	"skillyard/internal/gateway"
	"skillyard/views/ui"
)

// callSpans lays a call out as the rows of its waterfall, in order of time.
func callSpans(ctx context.Context, call history.Call) []ui.Span {
	// A step is a span followed by its parts.
	var steps [][]ui.Span
	if call.VersionReason() == gateway.UsualVersion {
		steps = append(steps, []ui.Span{{Label: "Version " + call.Version, Depth: 1, Moment: true, Note: gateway.UsualVersion}})
	}
	if held := call.Trace.Held; held > 0 {
		steps = append(steps, []ui.Span{{Label: "Checks and hold", Depth: 1, Took: held, Tone: ui.Accent, Faint: true}})
	}
	for _, decision := range call.Trace.Decisions {
		if decision.Reason != gateway.UsualVersion {
			steps = append(steps, []ui.Span{decisionSpan(call, decision)})
		}
	}
	for i, attempt := range call.Trace.Attempts {
		steps = append(steps, attemptSpans(i+1, attempt))
	}
	slices.SortStableFunc(steps, func(a, b []ui.Span) int { return cmp.Compare(a[0].Start, b[0].Start) })

	whole := ui.Span{Label: call.Skill, Took: call.Duration, Tone: outcomeTone(call.Outcome)}
	charge := ui.Span{Label: "No charge", Depth: 1, Start: call.Duration, Moment: true, Note: chargeNote(call)}
	if call.Cost > 0 {
		charge.Label, charge.Tone = "Charged "+ui.Money(ctx, call.Cost), ui.Accent
	}
	return slices.Concat([]ui.Span{whole}, slices.Concat(steps...), []ui.Span{charge})
}

func decisionSpan(call history.Call, d gateway.Decision) ui.Span {
	span := ui.Span{Label: ui.Words(d.Stage), Depth: 1, Start: d.At, Moment: true, Note: d.Reason}
	link := "Open the backup's call"
	switch d.Stage {
	case "call":
		link = "Open its call"
	case "version":
		span.Label += " " + call.Version
	case "rate":
		span.Label = "Rate limit"
	}
	if d.CallID != "" {
		span.Link = ui.Link{Label: link, URL: "/calls/" + d.CallID}
	}
	return span
}

func attemptSpans(number int, a gateway.AttemptTrace) []ui.Span {
	outcome := cmp.Or(a.Outcome, gateway.Succeeded)
	tone := outcomeTone(outcome)
	spans := []ui.Span{{
		Label: fmt.Sprint("Attempt ", number), Depth: 1, Start: a.Start, Took: a.Took,
		Tone: tone, State: ui.Words(outcome), Code: string(a.Code), Note: a.Message,
	}}
	if a.Network == (gateway.Network{}) {
		return spans
	}
	at := a.Start
	for _, part := range []ui.Span{
		{Label: "DNS", Took: a.DNS, Faint: true}, {Label: "Connect", Took: a.Connect, Faint: true},
		{Label: "TLS", Took: a.TLS, Faint: true}, {Label: "Run", Took: history.RunTime(a)},
	} {
		// An attempt that was never sent did not run.
		if part.Took > 0 && (part.Faint || outcome != gateway.NotSent) {
			part.Depth, part.Start, part.Tone = 2, at, tone
			spans, at = append(spans, part), at+part.Took
		}
	}
	return spans
}

func chargeNote(call history.Call) string {
	switch {
	case call.Cost > 0:
		return fmt.Sprintf("Paid by %s to %s, for %s.", call.Team, call.ProviderTeam, ui.Plural(call.Units, "unit"))
	case call.Outcome != gateway.Succeeded:
		return "Only a run that succeeds is charged."
	case call.TeamID == call.ProviderTeamID:
		return "A team calls its own skills free."
	}
	return ""
}

// blockedConnections names each once, however many attempts met it.
func blockedConnections(call history.Call) (blocked []string) {
	for _, attempt := range call.Trace.Attempts {
		blocked = append(blocked, attempt.Blocked...)
	}
	slices.Sort(blocked)
	return slices.Compact(blocked)
}

// outcomeTone is red or amber only for what counts against the skill.
func outcomeTone(o gateway.Outcome) ui.Tone {
	switch {
	case o == gateway.Succeeded:
		return ui.Good
	case o == gateway.Cached:
		return ui.Accent
	case o == gateway.FellBack:
		return ui.Warn
	case o.Unhealthy():
		return ui.Bad
	}
	return ui.Neutral
}
