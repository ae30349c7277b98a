package manifest

import (
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/fault"
)

// Severity says whether a finding stops a publish.
type Severity string

// Only an Error stops a publish.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Advice  Severity = "advice"
)

// Finding is one thing that a check noticed in a skill's files.
type Finding struct {
	Severity Severity `json:"severity"`
	// Rule is a stable name for the check, such as "unknown-field".
	Rule string `json:"rule"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Path is a JSON pointer into the manifest, if the finding is about one field.
	Path   string `json:"path,omitempty"`
	Reason string `json:"reason"`
	Fix    string `json:"fix"`
}

func (f Finding) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s:%d: %s %s", f.File, f.Line, f.Reason, f.Fix))
}

// Findings is everything noticed about a skill. As an error, it is the cause of an INVALID_SKILL fault.
type Findings []Finding

// Errors returns the findings that stop a publish.
func (fs Findings) Errors() Findings {
	return slices.DeleteFunc(slices.Clone(fs), func(f Finding) bool { return f.Severity != Error })
}

func (fs Findings) Error() string { return fmt.Sprintf("%d findings", len(fs)) }

// Refusal is nil, or the INVALID_SKILL fault that the errors among the findings amount to.
func (fs Findings) Refusal() error {
	errs := fs.Errors()
	if len(errs) == 0 {
		return nil
	}
	refusal := fault.New(fault.InvalidSkill, "%s", errs[0]).Because(fs)
	if len(errs) > 1 {
		refusal.Message += fmt.Sprintf(" (and %d more)", len(errs)-1)
	}
	for _, f := range errs {
		refusal.Details = append(refusal.Details, fault.Detail{Path: f.Path, Message: f.String()})
	}
	return refusal
}
