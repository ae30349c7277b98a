package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/probing"
	"skillyard/internal/authz"
	"skillyard/internal/manifest"
)

// Availability is how a skill has kept its sla over 30 days.
type Availability struct {
	Status       probing.Status `json:"status" enum:"up,down,unknown,not_probed"`
	SLA          manifest.SLA   `json:"sla"`
	Probes       int64          `json:"probes"`
	FailedProbes int64          `json:"failed_probes"`
	Uptime       *float64       `json:"uptime" doc:"The share of probes that passed; null without probes."`
	Answered     *float64       `json:"answered" doc:"The share of calls that did not fail; null without calls."`
	P99          float64        `json:"p99_ms"`
	ErrorBudget  *ErrorBudget   `json:"error_budget,omitempty" doc:"Left out without sla.availability, or with neither probes nor calls."`
	LastProbe    *LastProbe     `json:"last_probe,omitempty"`
}

// ErrorBudget is the failure that sla.availability allows.
type ErrorBudget struct {
	Unit    string  `json:"unit" enum:"minutes,calls"`
	Allowed float64 `json:"allowed"`
	Spent   float64 `json:"spent"`
	Left    float64 `json:"left" doc:"From 0 to 1."`
}

// LastProbe is a skill's latest probe.
type LastProbe struct {
	At           time.Time  `json:"at"`
	TookMS       int64      `json:"took_ms"`
	FailingSince *time.Time `json:"failing_since,omitempty"`
	Failure      string     `json:"failure,omitempty" doc:"For the skill's own team only, as is the output."`
	Output       string     `json:"output,omitempty"`
}

func (a *API) mountAvailability() {
	route(a, op{"get-availability", http.MethodGet, "/skills/{name}/availability", 0, "Health", "Read a skill's uptime and error budget"}, a.getAvailability)
}

func (a *API) getAvailability(ctx context.Context, actor authz.Actor, in *SkillPath) (Availability, error) {
	found, err := a.app.Probing.Availability(ctx, actor, in.Name)
	out := Availability{Status: found.Status, SLA: found.SLA, Probes: found.Probes, FailedProbes: found.Failures, P99: percentile(found.Calls.Latency, 99)}
	if found.Probes > 0 {
		out.Uptime = new(float64(found.Probes-found.Failures) / float64(found.Probes))
	}
	if found.Calls.Calls > 0 {
		out.Answered = new(1 - found.Calls.ErrorRate())
	}
	if b := found.Budget; b != nil {
		out.ErrorBudget = &ErrorBudget{b.Unit, b.Allowed, b.Spent, b.Left()}
	}
	if last := found.Last; last != nil {
		out.LastProbe = &LastProbe{last.At, last.Took.Milliseconds(), last.FailingSince, last.Failure, last.Output}
	}
	return out, err
}
