package identity

import (
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
)

// Tie says which person a provider's subject is.
type Tie struct {
	Issuer  string `gorm:"primaryKey"`
	Subject string `gorm:"primaryKey"`
	UserID  int64
	// Revision is the provider's at their last sign-in, which shows that it works.
	Revision   string
	SignedInAt time.Time
}

// TableName is for GORM.
func (Tie) TableName() string { return "sign_on_people" }

// UserBySubject finds the person whom a subject is tied to.
func UserBySubject(tx db.Tx, issuer, subject string) (user User, err error) {
	err = tx.Take(&user, "id = (SELECT user_id FROM sign_on_people WHERE issuer = ? AND subject = ?)", issuer, subject).Error
	return user, db.OrNotFound(err, "Nobody is tied to that subject.")
}

// IsTied reports whether a person has a subject at an issuer.
func IsTied(tx db.Tx, issuer string, userID int64) (tied bool, err error) {
	err = tx.Raw("SELECT EXISTS (SELECT FROM sign_on_people WHERE issuer = ? AND user_id = ?)", issuer, userID).Scan(&tied).Error
	return tied, err
}

// SaveTie records a sign-in through the provider.
func SaveTie(tx db.Tx, tie Tie) error {
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&tie).Error
}

// Untie forgets a person's subjects, and reports whether they had one.
func Untie(tx db.Tx, userID int64) (bool, error) {
	result := tx.Delete(&Tie{}, "user_id = ?", userID)
	return result.RowsAffected > 0, result.Error
}

// HasSignedOn reports whether an active person with this role has signed in through the provider as it is set up now.
func HasSignedOn(tx db.Tx, p Provider, role string) (has bool, err error) {
	err = tx.Raw(`SELECT EXISTS (SELECT FROM sign_on_people t JOIN users u ON u.id = t.user_id
		WHERE t.issuer = ? AND t.revision = ? AND u.role = ? AND u.deactivated_at IS NULL)`, p.Issuer, p.Revision, role).Scan(&has).Error
	return has, err
}

// DisownAccount ends the password, sessions and tokens with which someone has used an account so far.
func DisownAccount(tx db.Tx, userID int64) error {
	if err := tx.Delete(&Credential{}, "user_id = ?", userID).Error; err != nil {
		return err
	}
	return SetPasswordHash(tx, userID, "")
}

// EndSessionAt sets when a session ends.
func EndSessionAt(tx db.Tx, secret string, at time.Time) error {
	return tx.Model(&Credential{}).Where("hash = ?", hashBytes(secret)).Update("expires_at", at).Error
}
