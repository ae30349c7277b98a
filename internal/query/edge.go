package query

import (
	"strconv"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/paging"
	"skillyard/internal/subscription"
)

// The manifest is matched as text, since PostgreSQL will not look into JSON that escapes a NUL.
const mayBeEdge = `v.manifest::text ~ '"edge": *true'`

// EdgeCandidates names the skills that a team owns or subscribes to, if any version may be for devices.
func EdgeCandidates(tx db.Tx, teamID int64) (names []string, err error) {
	err = tx.Raw(`SELECT name FROM skills s
		WHERE id IN (SELECT id FROM skills WHERE team_id = ? UNION SELECT skill_id FROM subscriptions WHERE team_id = ? AND status = ?)
		AND EXISTS (SELECT FROM skill_versions v WHERE v.skill_id = s.id AND `+mayBeEdge+`) ORDER BY name`,
		teamID, teamID, subscription.Active).Scan(&names).Error
	return names, err
}

// EdgeVersion is a version that a team's device may have run.
type EdgeVersion struct {
	ID            int64
	Name, Version string
}

// EdgeVersions finds the edge versions of these skills, if the team owns them, has ever subscribed, or has reported on them before.
func EdgeVersions(tx db.Tx, teamID int64, names []string) (versions []EdgeVersion, err error) {
	err = tx.Raw(`SELECT v.id, s.name, v.version FROM skills s JOIN skill_versions v ON v.skill_id = s.id
		WHERE s.name IN @names AND v.status NOT IN ('draft', 'discarded') AND `+mayBeEdge+` AND (s.team_id = @team
			OR EXISTS (SELECT FROM subscriptions WHERE team_id = @team AND skill_id = s.id)
			OR EXISTS (SELECT FROM edge_counts WHERE team_id = @team AND version_id = v.id))`,
		map[string]any{"names": names, "team": teamID}).Scan(&versions).Error
	return versions, err
}

// EdgeDay is a day's calls to one version on one agent's devices. Another team's agents are summed, and not named.
type EdgeDay struct {
	Day, ReportedAt                       time.Time
	Skill, Version, Team, TeamName, Agent string
	Calls, Refused, Errors                int64
}

// EdgeDays lists, newest first, what a team's devices reported, and what others' devices reported of its skills.
func EdgeDays(tx db.Tx, scope authz.Scope, teamID int64, page paging.Request) (paging.Page[EdgeDay], error) {
	offset, err := page.Number()
	if err != nil || !scope.Has(teamID) {
		return paging.Page[EdgeDay]{}, err
	}
	var rows []EdgeDay
	err = tx.Raw(`SELECT c.day, s.name AS skill, v.version, t.slug AS team, t.name AS team_name, coalesce(a.name, '') AS agent,
			sum(c.calls)::bigint AS calls, sum(c.refused)::bigint AS refused, sum(c.errors)::bigint AS errors, max(c.reported_at) AS reported_at
		FROM edge_counts c JOIN skill_versions v ON v.id = c.version_id JOIN skills s ON s.id = v.skill_id JOIN teams t ON t.id = c.team_id
		LEFT JOIN agents a ON a.id = c.agent_id AND c.team_id = @team
		WHERE c.team_id = @team OR c.version_id = ANY (ARRAY(SELECT ov.id FROM skill_versions ov JOIN skills os ON os.id = ov.skill_id WHERE os.team_id = @team))
		GROUP BY c.day, s.id, v.id, t.id, a.id ORDER BY c.day DESC, s.name, v.id DESC, t.id, a.id OFFSET @offset LIMIT @limit`,
		map[string]any{"team": teamID, "offset": offset, "limit": page.Size() + 1}).Scan(&rows).Error
	return paging.Cut(page, rows, func(EdgeDay) string { return strconv.FormatInt(offset+int64(page.Size()), 10) }), err
}
