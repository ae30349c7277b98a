package alerting

import (
	"slices"
	"time"

	"skillyard/internal/alert"
)

// How long a cause must be gone before its alert resolves.
const (
	calm = 5 * time.Minute
	// longCalm is for an alert that came back, so that trouble which comes and goes is one alert.
	longCalm = 30 * time.Minute
	// silence is for when nothing shows that the cause is gone.
	silence = 24 * time.Hour
)

// step is what is to happen to a skill's alert of one kind.
type step int

const (
	stay step = iota
	// hold notes that the cause is still there.
	hold
	fire
	escalate
	// replace ends an alert whose own cause is gone, and fires one for what is wrong now.
	replace
	resolve
)

type verdict struct {
	kind alert.Kind
	step step
	finding
}

// judge puts the schema first, since an alert of that kind may already explain the errors.
func (e *evidence) judge() []verdict { return []verdict{e.judgeSchema(), e.judgeErrors()} }

func (e *evidence) judgeSchema() verdict {
	v, open := verdict{kind: alert.Schema, finding: e.violations()}, e.alert(alert.Schema)
	switch {
	case open == nil && v.level != "":
		v.step = fire
	case open == nil:
	case e.version(open.VersionID).Passed && v.level != "" && !e.version(v.versionID).Passed:
		v.step = replace
	case v.level != "":
		v.step = hold
	case e.version(open.VersionID).Passed && e.calmFor(open) || e.now.Sub(open.SeenAt) >= silence:
		v.step = resolve
	}
	return v
}

func (e *evidence) judgeErrors() verdict {
	v, open := verdict{kind: alert.Errors, finding: e.worstErrors()}, e.alert(alert.Errors)
	switch {
	case open == nil && v.level != "":
		v.step = fire
	case open == nil:
	case v.level.Rank() > open.Level.Rank():
		v.step = escalate
	case v.level == open.Level && v.level != alert.Yellow && v.versionID > open.VersionID:
		// A later version in the same trouble needs a response of its own.
		v.step = escalate
	case e.persists(open):
		v.step = hold
	case !e.calmFor(open):
	case v.level != "":
		v.step = replace
	case e.recovered(open) || e.now.Sub(open.SeenAt) >= silence:
		v.step = resolve
	}
	return v
}

func (e *evidence) calmFor(a *alert.Alert) bool {
	if a.Recurred {
		return e.now.Sub(a.SeenAt) >= longCalm
	}
	return e.now.Sub(a.SeenAt) >= calm
}

// persists asks less than firing does: the latest calls alone, however few.
func (e *evidence) persists(a *alert.Alert) bool {
	v := e.version(a.VersionID)
	switch latest := v.latest(e.now); {
	case !v.Serving:
		return false
	case a.Level == alert.Red:
		return allFailed(latest.Counts) || v.probe.FailingSince != nil
	case a.Level == alert.Orange:
		return e.orange(latest)
	default:
		return e.yellow(latest)
	}
}

// recovered wants a sign of health, since callers who have given up are none.
func (e *evidence) recovered(a *alert.Alert) bool {
	if slices.ContainsFunc(e.versions, func(v *version) bool { return v.Serving && e.yellow(v.window(e.now)) }) {
		return false
	}
	v := e.version(a.VersionID)
	return v.Passed || a.ByProbe || v.window(e.now).Calls > 0
}

// overdue lists the open alerts, of any kind, whose mute has ended with news untold.
func (e *evidence) overdue() (alerts []alert.Alert) {
	for _, a := range e.open {
		if a.Withheld && !a.Muted(e.now) {
			alerts = append(alerts, a)
		}
	}
	return alerts
}
