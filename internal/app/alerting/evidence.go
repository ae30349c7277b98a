package alerting

import (
	"slices"
	"time"

	"skillyard/internal/alert"
	"skillyard/internal/db"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

// outageReach is how far back an outage's calls are counted, so that a quiet skill can gather enough.
const outageReach = time.Hour

// evidence is all that one skill's alerts are judged by.
type evidence struct {
	now   time.Time
	rules alert.Rules
	// versions are newest first.
	versions []*version
	open     []alert.Alert
}

type version struct {
	query.VersionState
	// minutes are those that had calls, oldest first.
	minutes []health.Row
	// probe is zero unless its probe is failing.
	probe health.ProbeResult
}

func (v *version) since(t time.Time) health.Measure {
	if i := slices.IndexFunc(v.minutes, func(r health.Row) bool { return !r.At.Before(t) }); i >= 0 {
		return health.Sum(v.minutes[i:])
	}
	return health.Measure{}
}

// window is the last five minutes.
func (v *version) window(now time.Time) health.Measure {
	return v.since(health.FiveMinutes.Since(now))
}

// latest is this minute and the one before.
func (v *version) latest(now time.Time) health.Measure {
	return v.since(health.Minute.Start(now.Add(-time.Minute)))
}

func (e *evidence) version(id int64) *version {
	if i := slices.IndexFunc(e.versions, func(v *version) bool { return v.ID == id }); i >= 0 {
		return e.versions[i]
	}
	return &version{}
}

func (e *evidence) alert(kind alert.Kind) *alert.Alert {
	if i := slices.IndexFunc(e.open, func(a alert.Alert) bool { return a.Kind == kind }); i >= 0 {
		return &e.open[i]
	}
	return nil
}

// gather takes a fixed number of queries, however many skills there are.
func gather(tx db.Tx, now time.Time, skillIDs ...int64) (map[int64]*evidence, error) {
	rules, err := alert.RulesOf(tx, skillIDs...)
	if err != nil {
		return nil, err
	}
	open, err := alert.Open(tx, skillIDs...)
	if err != nil {
		return nil, err
	}
	states, err := query.VersionStates(tx, now, skillIDs...)
	if err != nil {
		return nil, err
	}
	probes, err := health.FailingProbes(tx, now)
	if err != nil {
		return nil, err
	}
	all, versions := map[int64]*evidence{}, map[int64]*version{}
	for _, id := range skillIDs {
		all[id] = &evidence{now: now, rules: rules[id]}
	}
	for _, a := range open {
		all[a.SkillID].open = append(all[a.SkillID].open, a)
	}
	for _, state := range states {
		v := &version{VersionState: state}
		if probe := probes[v.SkillID]; probe.VersionID == v.ID {
			v.probe = probe
		}
		versions[v.ID], all[v.SkillID].versions = v, append(all[v.SkillID].versions, v)
	}
	if err := readMinutes(tx, versions, health.FiveMinutes.Since(now), skillIDs); err != nil {
		return nil, err
	}
	var failing []int64
	for _, v := range versions {
		if allFailed(v.latest(now).Counts) {
			failing = append(failing, v.SkillID)
		}
	}
	return all, readMinutes(tx, versions, now.Add(-outageReach), failing)
}

func readMinutes(tx db.Tx, versions map[int64]*version, since time.Time, skillIDs []int64) error {
	if len(skillIDs) == 0 {
		return nil
	}
	rows, err := health.Rows(tx, health.Minute, since, skillIDs...)
	byVersion := map[int64][]health.Row{}
	for _, row := range rows {
		if row.Calls > 0 && versions[row.VersionID] != nil {
			byVersion[row.VersionID] = append(byVersion[row.VersionID], row)
		}
	}
	for id, minutes := range byVersion {
		versions[id].minutes = minutes
	}
	return err
}
