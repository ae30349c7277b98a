package identity

import "skillyard/internal/db"

// ReplaceRole moves everyone from one role to another, in the organisation and in every team, and
// withdraws the invitations to it. No two kinds of role share a name.
func ReplaceRole(tx db.Tx, from, to string) error {
	if err := tx.Exec("UPDATE sign_on_grants SET by_hand = ? WHERE by_hand = ?", to, from).Error; err != nil {
		return err
	}
	// A trigger takes a changed role for one given by hand, but a group's must still go with the group.
	var mapped []mappedRole
	err := tx.Where(`by_hand <> ? AND (user_id, team_id) IN (
		SELECT id, 0 FROM users WHERE role = ? UNION ALL SELECT user_id, team_id FROM memberships WHERE role = ?)`, to, from, from).Find(&mapped).Error
	if err != nil {
		return err
	}
	if err := tx.Model(&User{}).Where("role = ?", from).Update("role", to).Error; err != nil {
		return err
	}
	if err := tx.Model(&Membership{}).Where("role = ?", from).Update("role", to).Error; err != nil {
		return err
	}
	if len(mapped) > 0 {
		if err := tx.CreateInBatches(mapped, 1000).Error; err != nil {
			return err
		}
	}
	return tx.Delete(&Link{}, "purpose = ? AND role = ?", Invitation, from).Error
}

// AgentsNamed returns a team's active agents of one name, whatever its case.
func AgentsNamed(tx db.Tx, teamID int64, name string) (agents []Agent, err error) {
	err = tx.Order("id").Find(&agents, "team_id = ? AND lower(name) = lower(?) AND revoked_at IS NULL", teamID, name).Error
	return agents, err
}
