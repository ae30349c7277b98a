package cli

import (
	"errors"
	"fmt"

	"skillyard/internal/client"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

var (
	// errReported fails a command that has already said why.
	errReported    = errors.New("already reported")
	errInterrupted = errors.New("interrupted")
)

// usageError is wrong usage that only shows once a command runs.
type usageError string

func (e usageError) Error() string { return string(e) }

func usage(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// problem is the API's shape for an error.
type problem struct {
	Status   string            `json:"status"`
	Code     fault.Code        `json:"error_code"`
	Message  string            `json:"error_message"`
	Details  []fault.Detail    `json:"details"`
	Findings manifest.Findings `json:"findings,omitempty"`
	Metadata any               `json:"metadata,omitempty"`
}

func problemOf(err error) problem {
	f, ok := errors.AsType[*fault.Error](err)
	if !ok {
		f = fault.New(fault.InvalidRequest, "%v", err)
	}
	findings, _ := errors.AsType[manifest.Findings](err)
	return problem{Status: "error", Code: f.Code, Message: f.Message, Details: append([]fault.Detail{}, f.Details...), Findings: findings}
}

func (t Terminal) fail(err error) {
	refusal, remote := errors.AsType[*client.Error](err)
	findings, invalid := errors.AsType[manifest.Findings](err)
	f, coded := errors.AsType[*fault.Error](err)
	switch {
	case errors.Is(err, errReported):
	case remote && refusal.Metadata.CallID != "":
		t.note("skillyard: %s (%s, call %s)", refusal.Message, refusal.Code, refusal.Metadata.CallID)
	case remote:
		t.note("skillyard: %s (%s)", refusal.Message, refusal.Code)
	case invalid:
		t.note("%sskillyard: The skill has %s.", findingsText(findings.Errors()), count(len(findings.Errors()), "error"))
	case coded && f.FromSkill:
		t.note("skillyard: %s (%s)", f.Message, f.Code)
	default:
		t.note("skillyard: %v", err)
	}
}

func (t Terminal) failJSON(err error) {
	if refusal, remote := errors.AsType[*client.Error](err); remote {
		t.json(refusal.Raw)
	} else if !errors.Is(err, errReported) {
		t.json(problemOf(err))
	}
}
