package authz

import (
	"slices"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// RoleGrant gives a named role to one person, agent or team.
type RoleGrant struct {
	ID                      int64
	Role                    string
	UserID, AgentID, TeamID *int64
}

// CreateGrant stores a grant, and reports false if its holder had the role already.
func CreateGrant(tx db.Tx, grant *RoleGrant) (isNew bool, err error) {
	result := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(grant)
	return result.RowsAffected > 0, result.Error
}

// DeleteGrant takes a named role away.
func DeleteGrant(tx db.Tx, id int64) error { return tx.Delete(&RoleGrant{ID: id}).Error }

// TeamAccess is what holds for everyone who calls as a team.
type TeamAccess struct {
	// Named are the team's named roles.
	Named []string `gorm:"serializer:json"`
	// Barred are the data classifications that it may not use.
	Barred []string `gorm:"serializer:json"`
}

// Bars reports whether the team may not use data of this classification.
func (t TeamAccess) Bars(classification string) bool {
	return slices.Contains(t.Barred, classification)
}

// DataRefusal says that a skill's data is barred to a team.
func DataRefusal(skill, classification, team string) *fault.Error {
	return fault.New(fault.Forbidden, "%s has %s data, which %s may not use. An administrator sets which data a team may use.", skill, classification, team)
}

// AccessOf reads a team's named roles and barred classifications.
func AccessOf(tx db.Tx, teamID int64) (access TeamAccess, err error) {
	err = tx.Raw(`SELECT to_json(ARRAY(SELECT role FROM role_grants WHERE team_id = ? ORDER BY 1)) AS named,
		to_json(ARRAY(SELECT classification FROM barred_classifications WHERE team_id = ? ORDER BY 1)) AS barred`, teamID, teamID).Scan(&access).Error
	return access, err
}

// SetBarred replaces the classifications that a team may not use.
func SetBarred(tx db.Tx, teamID int64, barred []string) error {
	err := tx.Exec("DELETE FROM barred_classifications WHERE team_id = ?", teamID).Error
	for _, classification := range barred {
		if err == nil {
			err = tx.Exec("INSERT INTO barred_classifications VALUES (?, ?)", teamID, classification).Error
		}
	}
	return err
}
