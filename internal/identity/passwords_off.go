package identity

import (
	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// PasswordsOff reports whether people may sign in only through the single sign-on provider.
func PasswordsOff(tx db.Tx) (off bool, err error) {
	err = tx.Raw("SELECT EXISTS (SELECT FROM sign_on_provider WHERE passwords_off)").Scan(&off).Error
	return off, err
}

// NeedPasswords returns a FORBIDDEN fault while passwords are off. Whatever takes or sets a password asks it first.
func NeedPasswords(tx db.Tx) error {
	off, err := PasswordsOff(tx)
	if err == nil && off {
		return fault.New(fault.Forbidden, "Passwords are turned off here. Sign in with single sign-on.")
	}
	return err
}

// TurnPasswordsOn is for recovery when the provider lets nobody in. It reports whether they were off.
func TurnPasswordsOn(tx db.Tx) (wereOff bool, err error) {
	result := tx.Exec("UPDATE sign_on_provider SET passwords_off = false WHERE passwords_off")
	return result.RowsAffected > 0, result.Error
}
