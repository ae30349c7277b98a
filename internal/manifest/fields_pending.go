package manifest

import "slices"

// Durable reports whether a version is a workflow: steps that keep their own progress, and wait for approvals.
func (m *Manifest) Durable() bool {
	return slices.ContainsFunc(m.Steps, func(s Step) bool { return s.Approval.Role != "" })
}

// AnswersLater reports whether a version may answer "pending" to a call that is not async.
func (m *Manifest) AnswersLater() bool { return m.Limits.MaxPendingSec > 0 || m.Durable() }

// readPending comes after readKind, since only some kinds of skill can be given a callback.
func (r *reader) readPending() {
	v := r.limit("max_pending_sec")
	r.m.Limits.MaxPendingSec = v.whole(0, 30*daySec, 0)
	if kind := r.m.Kind; r.m.Limits.MaxPendingSec > 0 && kind != "" && kind != Python && kind != HTTP {
		v.refuse("is only for Python and HTTP skills", "Remove it. Callers can still make an async call.")
	} else if r.m.Limits.MaxPendingSec > 0 && r.m.Edge {
		v.refuse("needs a callback, which a device cannot give", "Remove it, or remove execution_mode.")
	}
}

// refuseWorkflowBreaker goes by what was written, since every manifest gets the default thresholds.
func (r *reader) refuseWorkflowBreaker() {
	if !r.m.Durable() {
		return
	}
	section := r.anywhere("circuit_breaker")
	for _, name := range []string{"failure_threshold", "rolling_window_ms", "reset_timeout_sec", "half_open_threshold"} {
		if v := section.field(name); v.given() {
			v.report(Error, "workflow-setting", "A run with an approval has no breaker, so "+v.label()+" would have no effect.",
				"Remove this, or set it on the skills that the steps call.")
		}
	}
}
