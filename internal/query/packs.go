package query

import (
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/internal/text"
	"skillyard/internal/toolset"
)

// Named is a skill, pack, agent or category in a list. A category has no ID.
type Named struct {
	ID   int64
	Name string
}

// Names never returns nil.
func Names(list []Named) []string {
	names := make([]string, len(list))
	for i, item := range list {
		names[i] = item.Name
	}
	return names
}

// Pack is a pack with its skills, and the active agents that have it.
type Pack struct {
	toolset.Pack
	Skills []Named `gorm:"serializer:json"`
	Agents []Named `gorm:"serializer:json"`
}

// namedList is SQL for a JSON list of Named, from rows called n.
func namedList(from string) string {
	return "(SELECT json_agg(json_build_object('id', n.id, 'name', n.name) ORDER BY n.name) FROM " + from + ")"
}

func packsOf(tx db.Tx, teamID int64) db.Tx {
	return db.Tx{DB: tx.Table("packs p").Where("p.team_id = ?", teamID).Select("p.*, " +
		namedList("pack_skills k JOIN skills n ON n.id = k.skill_id WHERE k.pack_id = p.id") + " AS skills, " +
		namedList("agent_limit_items i JOIN agents n ON n.id = i.agent_id WHERE i.pack_id = p.id AND n.revoked_at IS NULL") + " AS agents")}
}

// Packs lists a team's packs by name.
func Packs(tx db.Tx, teamID int64, page paging.Request) (paging.Page[Pack], error) {
	return alphabetical(packsOf(tx, teamID).DB, "p.name", page, func(p Pack) string { return p.Name })
}

// PackByID finds one of a team's packs.
func PackByID(tx db.Tx, teamID, id int64) (pack Pack, err error) {
	err = packsOf(tx, teamID).Where("p.id = ?", id).Take(&pack).Error
	return pack, db.OrNotFound(err, "This team has no pack %d.", id)
}

// PackNames lists all of a team's packs.
func PackNames(tx db.Tx, teamID int64) (packs []Named, err error) {
	err = tx.Table("packs").Where("team_id = ?", teamID).Order("name").Find(&packs).Error
	return packs, err
}

// PackSkills is the set of skills in the packs of that name of the teams in scope.
func PackSkills(tx db.Tx, scope authz.Scope, name string) (map[int64]bool, error) {
	var ids []int64
	q := tx.Table("packs p").Joins("LEFT JOIN pack_skills k ON k.pack_id = p.id").Where("lower(p.name) = lower(?)", name)
	if err := inScope(q, "p.team_id", scope).Select("coalesce(k.skill_id, 0)").Scan(&ids).Error; err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, fault.Field("pack", "Your team has no pack %q. Leave pack out to choose among all the skills that you may call.", text.Clip(name, 100))
	}
	skills := make(map[int64]bool, len(ids))
	for _, id := range ids {
		skills[id] = true
	}
	return skills, nil
}

// AgentAccess is what an agent has been given. The lists are empty unless it is Limited.
type AgentAccess struct {
	Limited    bool
	Packs      []Named  `gorm:"serializer:json"`
	Skills     []Named  `gorm:"serializer:json"`
	Categories []string `gorm:"serializer:json"`
}

// accessColumns selects the AgentAccess of the agent called a.
var accessColumns = "EXISTS (SELECT FROM agent_limits WHERE agent_id = a.id) AS limited, " +
	namedList("agent_limit_items i JOIN packs n ON n.id = i.pack_id WHERE i.agent_id = a.id") + " AS packs, " +
	namedList("agent_limit_items i JOIN skills n ON n.id = i.skill_id WHERE i.agent_id = a.id") + " AS skills, " +
	"(SELECT json_agg(category ORDER BY category) FROM agent_limit_items WHERE agent_id = a.id AND category IS NOT NULL) AS categories"

// AccessOf reads what one agent has been given.
func AccessOf(tx db.Tx, agentID int64) (access AgentAccess, err error) {
	err = tx.Table("agents a").Select(accessColumns).Where("a.id = ?", agentID).Take(&access).Error
	return access, err
}
