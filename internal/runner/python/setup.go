package python

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"time"

	"skillyard/internal/gateway"
	"skillyard/internal/sandbox"
)

// The limits that are the same for every call. docs/sandbox.md lists them.
const (
	maxProcesses = 64
	maxOpenFiles = 256
	maxPrinted   = 4 << 20
	maxLog       = 16 << 10
)

// setup is what a call's process applies to itself before it loads the skill.
type setup struct {
	// Task names one of the harness's checks, to do in place of a call.
	Task      string            `json:"task,omitempty"`
	Limits    limits            `json:"limits"`
	Variables map[string]string `json:"variables"`
}

type limits struct {
	MemoryMB     int `json:"memory_mb"`
	CPUSeconds   int `json:"cpu_seconds"`
	Processes    int `json:"processes"`
	OpenFiles    int `json:"open_files"`
	ScratchBytes int `json:"scratch_bytes"`
}

// timeoutMS is the skill's own timeout, or what is left of its parent's if that is less.
func timeoutMS(ctx context.Context, attempt gateway.Attempt) int {
	own := cmp.Or(attempt.Program.Manifest.Limits.TimeoutMS, 30_000)
	if deadline, ok := ctx.Deadline(); ok && attempt.Depth > 0 {
		return max(1, min(own, int(time.Until(deadline).Milliseconds())+1))
	}
	return own
}

func newSetup(attempt gateway.Attempt, timeoutMS int, task task, scratch string, confined bool) setup {
	declared := attempt.Program.Manifest.Limits
	skillContext, _ := json.Marshal(struct { //nolint:errchkjson // Strings and a number always encode.
		TraceID   string `json:"trace_id"`
		UserID    string `json:"user_id"`
		TimeoutMS int    `json:"timeout_ms"`
	}{attempt.TraceID, attempt.UserHash, timeoutMS})

	s := setup{
		Limits: limits{
			MemoryMB: cmp.Or(declared.MemoryMB, 512),
			// More than the timeout, so that a plain loop is reported as a timeout.
			CPUSeconds:   timeoutMS/1000 + 2,
			OpenFiles:    maxOpenFiles,
			ScratchBytes: sandbox.ScratchBytes,
		},
		Variables: map[string]string{},
	}
	if len(attempt.Program.Manifest.Packages) > 0 {
		// Numeric libraries otherwise reserve memory for a thread on every core.
		s.Variables["OPENBLAS_NUM_THREADS"], s.Variables["OMP_NUM_THREADS"] = "1", "1"
	}
	if confined && mayUseNetwork(attempt) {
		s.Variables["SSL_CERT_FILE"], s.Variables["REQUESTS_CA_BUNDLE"] = sandbox.CertificatesPath, sandbox.CertificatesPath
	}
	if attempt.Environment != nil {
		maps.Copy(s.Variables, attempt.Environment.Variables)
	}
	s.Variables["AGENT_SKILL_CONTEXT"], s.Variables["AGENT_SKILL_TIMEOUT_MS"] = string(skillContext), strconv.Itoa(timeoutMS)
	if later := attempt.Later; later != nil {
		s.Variables["AGENT_SKILL_CALLBACK_URL"], s.Variables["AGENT_SKILL_CALLBACK_TOKEN"] = later.CallbackURL, later.CallbackToken
	}
	s.Variables["HOME"], s.Variables["TMPDIR"] = scratch, scratch
	task.adjust(&s)
	if confined { // Outside a user namespace, the limit would count all of the user's processes.
		s.Limits.Processes = maxProcesses
	}
	return s
}

// unfitVariable names a variable that no process could hold, if there is one.
func unfitVariable(environment *gateway.Environment) string {
	if environment != nil {
		for name, value := range environment.Variables {
			if strings.ContainsRune(value, 0) {
				return name
			}
		}
	}
	return ""
}
