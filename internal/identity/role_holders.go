package identity

import "skillyard/internal/db"

// ReplaceRole moves everyone from one role to another, in the organisation and in every team, and
// withdraws the invitations to it. No two kinds of role share a name.
func ReplaceRole(tx db.Tx, from, to string) error {
	if err := tx.Model(&User{}).Where("role = ?", from).Update("role", to).Error; err != nil {
		return err
	}
	if err := tx.Model(&Membership{}).Where("role = ?", from).Update("role", to).Error; err != nil {
		return err
	}
	return tx.Delete(&Link{}, "purpose = ? AND role = ?", Invitation, from).Error
}

// AgentsNamed returns a team's active agents of one name, whatever its case.
func AgentsNamed(tx db.Tx, teamID int64, name string) (agents []Agent, err error) {
	err = tx.Order("id").Find(&agents, "team_id = ? AND lower(name) = lower(?) AND revoked_at IS NULL", teamID, name).Error
	return agents, err
}
