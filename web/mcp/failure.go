package mcp

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"skillyard/internal/app/workflows"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// nextSteps tells a model what to do about each of the product's errors.
var nextSteps = map[fault.Code]string{
	fault.InvalidInput:   "Correct the arguments and call again.",
	fault.InvalidRequest: "The program that hosts you must mend this, in _meta under skillyard/ or in a Skillyard- header. Other arguments will not help; tell the user.",
	fault.BudgetExceeded: "Do not try again. Tell the user that their team needs a larger budget.",
	fault.Conflict:       "Use a new idempotency key for a new call.",
	fault.Cancelled:      "Do not make the call again unless the user asks.",
	fault.TooLarge:       "Send less, or split the work into several calls.",
	fault.RateLimited:    "Wait, then send the same call again.",
	fault.CircuitOpen:    "The skill is failing, and is being rested. Use another tool, or try later.",
	fault.NotFound:       "Use a tool and a version that you may call.",
	fault.NotSubscribed:  "Do not try again. Use another tool, or tell the user.",
	fault.Forbidden:      "Do not try again. Use another tool, or tell the user.",
	fault.VersionRetired: "Do not try again. Use the successor if there is one.",
	fault.SkillDisabled:  "Do not try again. Use another tool, or tell the user.",
}

func nextStep(f *fault.Error, outcome gateway.Outcome) string {
	switch {
	case f.Code == workflows.ApprovalRejected:
		return "A person said no. Do not try again, nor with other arguments. Tell the user."
	case f.FromSkill:
		return "This is the skill's own answer, and the same call will get it again. Change the arguments, or use another tool."
	case outcome == gateway.Unknown:
		return "The work may or may not have been done. Call again only if doing it twice is harmless."
	}
	return cmp.Or(nextSteps[f.Code], "The arguments are not at fault. Try once more; if it fails again, use another tool or tell the user.")
}

// failed has no structured content, which clients would check against the tool's output schema.
func failed(f *fault.Error, outcome gateway.Outcome) *result {
	r := newResult()
	r.fields["isError"] = true
	r.Meta[metaPrefix+"status"], r.Meta[metaPrefix+"error_code"] = "error", f.Code
	lines := []string{fmt.Sprintf("%s: %s", f.Code, f.Message)}
	for _, detail := range f.Details {
		said := strings.Contains(f.Message, strings.TrimSuffix(detail.Path+": "+detail.Message, ".")) || strings.HasSuffix(f.Message, detail.Message)
		if !said && detail.Path != "" {
			lines = append(lines, "- "+detail.Path+": "+detail.Message)
		}
	}
	if len(f.Details) > 0 {
		r.Meta[metaPrefix+"details"] = f.Details
	}
	lines = append(lines, nextStep(f, outcome))
	if f.RetryAfter > 0 {
		seconds := int((f.RetryAfter + time.Second - 1) / time.Second)
		r.Meta[metaPrefix+"retry_after_seconds"] = seconds
		lines = append(lines, fmt.Sprintf("Retry after %d s.", seconds))
	}
	r.addText(strings.Join(lines, "\n"))
	return r
}
