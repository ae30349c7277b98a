package query

import (
	"strconv"
	"time"

	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/health"
	"skillyard/internal/paging"
)

// OutsideTool is the use of one tool by the teams in scope.
type OutsideTool struct {
	Key, Name            string
	Teams, Calls, Errors int64
	LastAt               time.Time
}

func outsideDays(tx db.Tx, scope authz.Scope, since time.Time) *gorm.DB {
	return inScope(tx.Table("outside_tools o").Joins("JOIN outside_days d ON d.tool_id = o.id AND d.at >= ?", since), "o.team_id", scope)
}

// OutsideTools ranks tools by how many teams use them, and then by their uses.
func OutsideTools(tx db.Tx, scope authz.Scope, since time.Time, page paging.Request) (paging.Page[OutsideTool], error) {
	offset, err := page.Number()
	if err != nil {
		return paging.Page[OutsideTool]{}, err
	}
	byTeam := outsideDays(tx, scope, since).Select("o.name_key, o.name, o.last_at, sum(d.calls) AS calls, sum(d.errors) AS errors").Group("o.id")
	var rows []OutsideTool
	err = tx.Table("(?) t", byTeam).
		Select("name_key AS key, mode() WITHIN GROUP (ORDER BY name) AS name, count(*) AS teams, sum(calls)::bigint AS calls, sum(errors)::bigint AS errors, max(last_at) AS last_at").
		Group("name_key").Order("teams DESC, calls DESC, key").Offset(int(offset)).Limit(page.Size() + 1).Find(&rows).Error
	return paging.Cut(page, rows, func(OutsideTool) string { return strconv.FormatInt(offset+int64(page.Size()), 10) }), err
}

// OutsideDay is one team's use of a tool in one day.
type OutsideDay struct {
	ToolID        int64
	At            time.Time
	Calls, Errors int64
	Latency       health.Histogram `gorm:"serializer:json"`
}

// OutsideDays reads a tool's days.
func OutsideDays(tx db.Tx, scope authz.Scope, since time.Time, key string) (days []OutsideDay, err error) {
	err = outsideDays(tx, scope, since).Select("d.*").Where("o.name_key = ?", key).Find(&days).Error
	return days, err
}

// TeamTool is a tool as one team has it. The caller drops the link if its reader may not see the skill.
type TeamTool struct {
	ID, TeamID                int64
	Key, Name, Team, TeamName string

	// SkillID is 0 if no skill replaces it.
	SkillID, SkillTeamID int64
	Skill                string
	Curation             catalog.Curation
	catalog.Audience
}

// TeamTools lists, by team, those of these tools that were used since then.
func TeamTools(tx db.Tx, scope authz.Scope, since time.Time, keys ...string) (tools []TeamTool, err error) {
	err = inScope(tx.Table("outside_tools o"), "o.team_id", scope).
		Select(`o.id, o.team_id, o.name_key AS key, o.name, t.slug AS team, t.name AS team_name,
			o.skill_id, s.team_id AS skill_team_id, s.name AS skill, s.curation, s.visibility, s.visible_to`).
		Joins("JOIN teams t ON t.id = o.team_id").Joins("LEFT JOIN skills s ON s.id = o.skill_id").
		Where("o.name_key IN ? AND o.last_at >= ?", keys, since).Order("t.slug").Find(&tools).Error
	return tools, err
}
