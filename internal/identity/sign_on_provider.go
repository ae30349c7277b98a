package identity

import (
	"gorm.io/gorm/clause"

	"skillyard/internal/db"
)

// Provider is the organisation's OpenID provider. The zero value is none.
type Provider struct {
	OnlyRow bool `gorm:"primaryKey"`
	// Name is what the sign-in page calls it.
	Name      string
	Issuer    string
	ClientID  string
	HasSecret bool
	// Scopes are asked for besides openid, email and profile.
	Scopes      string
	GroupsClaim string
	// Audience is accepted in access tokens besides the server's own address.
	Audience string
	// OpenToAll makes an account for anyone whom the provider signs in, and not only for mapped groups.
	OpenToAll    bool
	PasswordsOff bool
	// Revision is new after each change that could stop sign-in from working.
	Revision string
}

// TableName is for GORM.
func (Provider) TableName() string { return "sign_on_provider" }

// Exists reports whether single sign-on is set up.
func (p Provider) Exists() bool { return p.Issuer != "" }

// GetProvider reads the provider.
func GetProvider(tx db.Tx) (p Provider, err error) {
	err = tx.Find(&p).Error
	return p, err
}

// SaveProvider replaces the provider.
func SaveProvider(tx db.Tx, p Provider) error {
	p.OnlyRow = true
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&p).Error
}

// DeleteProvider turns single sign-on off, and with that passwords on.
func DeleteProvider(tx db.Tx) error { return tx.Exec("DELETE FROM sign_on_provider").Error }
