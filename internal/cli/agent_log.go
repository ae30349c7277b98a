package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"skillyard/internal/agent"
	"skillyard/internal/text"
)

const agentLineChars = 300

// agentLog shows a run on standard error. It is an agent.Observer.
type agentLog struct {
	Terminal
	quiet bool
}

// line keeps the words of a model or a skill to one line, so that they cannot pass for a step.
func (l agentLog) line(indent, format string, args ...any) {
	if !l.quiet {
		l.progress("")
		l.note("%s%s", indent, oneLine(fmt.Sprintf(format, args...)))
	}
	l.progress("Working…")
}

func (l agentLog) Began(round int, skills []string) {
	l.line("", "Round %d: %s", round, cmp.Or(strings.Join(skills, ", "), "no skill that you may call fits the task"))
}

func (l agentLog) Said(words string) { l.line("  ", "model: %s", text.Clip(words, agentLineChars)) }

func (l agentLog) Called(s agent.Step) {
	l.line("  ", "call %s %s %s", s.Skill, s.Version, text.Clip(string(s.Input), agentLineChars))
	if s.CallID == "" {
		l.line("    ", "%s, cost %s", s.Status, s.Cost)
	} else {
		l.line("    ", "%s in %s, cost %s, call %s, trace %s", s.Status, millis(s.DurationMS), s.Cost, s.CallID, s.TraceID)
	}
	if s.Code != "" {
		l.line("    ", "error %s: %s", s.Code, text.Clip(s.Message, agentLineChars))
	}
}

func (l agentLog) Summarised(rounds int) {
	l.line("  ", "summarised %s", count(rounds, "earlier round"))
}

func (l agentLog) waiting(cause error, wait time.Duration) {
	l.line("  ", "trying again in %s: %v", wait.Round(100*time.Millisecond), cause)
}

func agentTotals(r agent.Report) string {
	cost := "cost " + r.Cost.String()
	if r.Unsettled > 0 {
		cost += fmt.Sprintf(" and up to %s more for calls that have not ended", r.Unsettled)
	}
	return fmt.Sprintf("%s, %s, %s, %s, trace %s", count(r.Rounds, "round"), count(len(r.Steps), "step"), cost,
		count(int(r.Usage.Prompt+r.Usage.Completion), "model token"), r.TraceID)
}
