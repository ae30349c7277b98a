package manifest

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
