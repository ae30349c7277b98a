package identity

import (
	"slices"
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// CheckActive returns CONFLICT for a deactivated person.
func (u User) CheckActive() error {
	if u.DeactivatedAt != nil {
		return fault.New(fault.Conflict, "The account of %s is deactivated. An administrator can reactivate it.", u.Email)
	}
	return nil
}

// NeedActive is CheckActive for a person's id. A deactivation waits for the transaction that asked.
func NeedActive(tx db.Tx, userID int64) error {
	user, err := UserByID(db.Tx{DB: tx.Clauses(clause.Locking{Strength: clause.LockingStrengthShare})}, userID)
	if err != nil {
		return err
	}
	return user.CheckActive()
}

// ActiveAmong returns those of the ids whose people are not deactivated.
func ActiveAmong(tx db.Tx, userIDs []int64) (active []int64, err error) {
	if len(userIDs) > 0 {
		err = tx.Model(&User{}).Where("id IN ? AND deactivated_at IS NULL", userIDs).Order("id").Pluck("id", &active).Error
	}
	return active, err
}

// WithoutDeactivated drops the addresses of deactivated people, and keeps those that have no account.
func WithoutDeactivated(tx db.Tx, emails []string) ([]string, error) {
	var gone []string
	err := tx.Model(&User{}).Where("email IN ? AND deactivated_at IS NOT NULL", emails).Pluck("email", &gone).Error
	return slices.DeleteFunc(slices.Clone(emails), func(email string) bool { return slices.Contains(gone, email) }), err
}

// Deactivate ends a person's sessions and tokens, the links that are for them, and those that they made.
func Deactivate(tx db.Tx, user User, now time.Time) error { return setStanding(tx, user, &now) }

// Reactivate lets a person sign in again. Nothing that was made while they were away starts to work.
func Reactivate(tx db.Tx, user User) error { return setStanding(tx, user, nil) }

// setStanding takes its locks in the order in which the use of a link does.
func setStanding(tx db.Tx, user User, deactivatedAt *time.Time) error {
	if err := tx.Delete(&Link{}, "email = ? OR created_by = ?", user.Email, user.ID).Error; err != nil {
		return err
	}
	if err := tx.Model(&User{ID: user.ID}).Update("deactivated_at", deactivatedAt).Error; err != nil {
		return err
	}
	return tx.Delete(&Credential{}, "user_id = ?", user.ID).Error
}

// CheckOpen returns CONFLICT for an archived team.
func (t Team) CheckOpen() error {
	if t.ArchivedAt != nil {
		return fault.New(fault.Conflict, "The team %s is archived. An administrator can restore it.", t.Name)
	}
	return nil
}

// NeedOpen is CheckOpen for a team's id.
func NeedOpen(tx db.Tx, teamID int64) error {
	team, err := TeamByID(tx, teamID)
	if err != nil {
		return err
	}
	return team.CheckOpen()
}

// Archive closes a team, and ends its invitations.
func Archive(tx db.Tx, teamID int64, now time.Time) error {
	if err := tx.Model(&Team{ID: teamID}).Update("archived_at", now).Error; err != nil {
		return err
	}
	return tx.Delete(&Link{}, "team_id = ?", teamID).Error
}

// Restore opens an archived team.
func Restore(tx db.Tx, teamID int64) error {
	return tx.Model(&Team{ID: teamID}).Update("archived_at", nil).Error
}

// ArchivedTeams returns their ids.
func ArchivedTeams(tx db.Tx) (ids []int64, err error) {
	err = tx.Model(&Team{}).Where("archived_at IS NOT NULL").Pluck("id", &ids).Error
	return ids, err
}

// OnlySignsOn reports whether a person has no password, and has come in by single sign-on.
func OnlySignsOn(tx db.Tx, user User) (only bool, err error) {
	if user.PasswordHash != "" {
		return false, nil
	}
	return SignsOn(tx, user.ID)
}

// SignsOn reports whether a person has come in through the present provider.
func SignsOn(tx db.Tx, userID int64) (has bool, err error) {
	err = tx.Raw("SELECT EXISTS (SELECT FROM sign_on_people JOIN sign_on_provider USING (issuer) WHERE user_id = ?)", userID).Scan(&has).Error
	return has, err
}
