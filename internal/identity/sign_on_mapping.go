package identity

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// Mapping gives a role to the people of a provider's group: in a team or, if TeamID is 0, in the organisation.
type Mapping struct {
	ID             int64
	GroupName      string
	TeamID         int64
	Role           string
	Team, TeamName string
	// Archived is set while its team is. It then gives nobody a role or an account.
	Archived bool
}

const selectMappings = `SELECT m.id, m.group_name, coalesce(m.team_id, 0) AS team_id, m.role,
	coalesce(t.slug, '') AS team, coalesce(t.name, '') AS team_name, t.archived_at IS NOT NULL AS archived
	FROM sign_on_mappings m LEFT JOIN teams t ON t.id = m.team_id `

// Mappings lists all mappings, oldest first.
func Mappings(tx db.Tx) (all []Mapping, err error) {
	err = tx.Raw(selectMappings + "ORDER BY m.id").Scan(&all).Error
	return all, err
}

// MappingByID finds a mapping.
func MappingByID(tx db.Tx, id int64) (m Mapping, err error) {
	if err = tx.Raw(selectMappings+"WHERE m.id = ?", id).Scan(&m).Error; err == nil && m.ID == 0 {
		err = fault.New(fault.NotFound, "There is no mapping %d.", id)
	}
	return m, err
}

// CreateMapping stores a new mapping.
func CreateMapping(tx db.Tx, m *Mapping) error {
	err := tx.Raw("INSERT INTO sign_on_mappings (group_name, team_id, role) VALUES (?, nullif(?::bigint, 0), ?) RETURNING id",
		m.GroupName, m.TeamID, m.Role).Scan(&m.ID).Error
	if db.IsDuplicate(err) {
		return fault.New(fault.Conflict, "The group %q already has a role there. Remove that mapping first.", m.GroupName).At("group")
	}
	return err
}

// DeleteMapping removes a mapping.
func DeleteMapping(tx db.Tx, id int64) error {
	return tx.Exec("DELETE FROM sign_on_mappings WHERE id = ?", id).Error
}

// Holding is a person's role in a team or, if TeamID is 0, in the organisation.
type Holding struct {
	TeamID int64
	Role   string
	// ByHand is what they would hold without mappings. It is Role unless a mapping gave that.
	ByHand string
}

// mappedRole says that a mapping gave a person's role in some place, and what comes back when it ends.
type mappedRole struct {
	UserID, TeamID int64
	ByHand         string
}

// TableName is for GORM.
func (mappedRole) TableName() string { return "sign_on_grants" }

// HoldingsOf lists a person's roles, and how they came by each.
func HoldingsOf(tx db.Tx, userID int64) (held []Holding, err error) {
	err = tx.Raw(`SELECT h.team_id, h.role, coalesce(g.by_hand, h.role) AS by_hand
		FROM (SELECT 0 AS team_id, role FROM users WHERE id = @user UNION ALL SELECT team_id, role FROM memberships WHERE user_id = @user) h
		LEFT JOIN sign_on_grants g ON g.user_id = @user AND g.team_id = h.team_id`, map[string]any{"user": userID}).Scan(&held).Error
	return held, err
}

// MoveByMapping replaces a holding's role, where "" is none, and remembers what was given by hand.
func MoveByMapping(tx db.Tx, userID int64, from Holding, role string, now time.Time) (err error) {
	switch {
	case from.TeamID == 0:
		err = SetRole(tx, userID, role)
	case role == "":
		err = RemoveMembership(tx, from.TeamID, userID)
	default:
		err = SaveMembership(tx, Membership{TeamID: from.TeamID, UserID: userID, Role: role, CreatedAt: now})
	}
	// A trigger has just dropped the earlier grant.
	if err != nil || role == from.ByHand {
		return err
	}
	return tx.Create(&mappedRole{userID, from.TeamID, from.ByHand}).Error
}
