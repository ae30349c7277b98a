package query

import (
	"gorm.io/gorm"

	"skillyard/internal/db"
	"skillyard/internal/paging"
)

// RoleHolder is a person, agent or team that holds a role.
type RoleHolder struct {
	Role string
	// GrantID is zero unless the role is a named one.
	GrantID int64
	// Kind is "person", "agent" or "team", and Who an address, "agent:ID" or a slug.
	Kind, Who, Name string
	// Team is the slug of an agent's team, or of the team in which a person holds the role.
	Team   string
	TeamID int64
}

// roleHolders takes no scope: who holds what is read across the whole organisation, or not at all.
func roleHolders(tx db.Tx) *gorm.DB {
	return tx.Table(`(
		SELECT role, 0 AS grant_id, 'person' AS kind, email AS who, name, '' AS team, 0 AS team_id FROM users WHERE role <> ''
		UNION ALL SELECT m.role, 0, 'person', u.email, u.name, t.slug, t.id FROM memberships m JOIN users u ON u.id = m.user_id JOIN teams t ON t.id = m.team_id
		UNION ALL SELECT g.role, g.id, 'person', u.email, u.name, '', 0 FROM role_grants g JOIN users u ON u.id = g.user_id
		UNION ALL SELECT g.role, g.id, 'team', t.slug, t.name, '', t.id FROM role_grants g JOIN teams t ON t.id = g.team_id
		UNION ALL SELECT g.role, g.id, 'agent', 'agent:' || a.id, a.name, t.slug, t.id FROM role_grants g
			JOIN agents a ON a.id = g.agent_id AND a.revoked_at IS NULL JOIN teams t ON t.id = a.team_id) holders`)
}

// RoleHolders lists those who hold a role, by name.
func RoleHolders(tx db.Tx, role string, page paging.Request) (paging.Page[RoleHolder], error) {
	return ordered[RoleHolder](roleHolders(tx).Where("role = ?", role), page.Or("name"), orders{"name": byName("name")}, "who || ' ' || team")
}

// EveryRoleHolder is RoleHolders in one piece.
func EveryRoleHolder(tx db.Tx, role string) (holders []RoleHolder, err error) {
	err = roleHolders(tx).Where("role = ?", role).Order("who, team").Find(&holders).Error
	return holders, err
}

// RoleGrant finds one holder of a named role.
func RoleGrant(tx db.Tx, role string, grantID int64) (holder RoleHolder, err error) {
	err = roleHolders(tx).Take(&holder, "role = ? AND grant_id = ? AND grant_id <> 0", role, grantID).Error
	return holder, db.OrNotFound(err, "The role %s has no grant %d.", role, grantID)
}

// RoleHolderCounts counts each role's holders. A person counts once for each team in which they hold it.
func RoleHolderCounts(tx db.Tx) (map[string]int, error) {
	var rows []struct {
		Role    string
		Holders int
	}
	err := roleHolders(tx).Select("role, count(*) AS holders").Group("role").Find(&rows).Error
	counts := make(map[string]int, len(rows))
	for _, row := range rows {
		counts[row.Role] = row.Holders
	}
	return counts, err
}

// TeamData is a team and the data classifications that it may not use.
type TeamData struct {
	Slug, Name string
	Barred     []string `gorm:"serializer:json"`
}

// TeamsData lists teams by slug, optionally those whose name or slug holds some text.
func TeamsData(tx db.Tx, containing string, page paging.Request) (paging.Page[TeamData], error) {
	q := tx.Table("teams t").Select("slug, name, to_json(ARRAY(SELECT classification FROM barred_classifications WHERE team_id = t.id)) AS barred").
		Where("strpos(lower(name || ' ' || slug), lower(?)) > 0", containing)
	return alphabetical(q, "slug", page, func(t TeamData) string { return t.Slug })
}
