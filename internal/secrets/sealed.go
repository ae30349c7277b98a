package secrets

import (
	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/vault"
)

// sealedValue is a secret that the server itself uses, such as a webhook's. It rotates with the teams' secrets.
type sealedValue struct {
	Label  string `gorm:"primaryKey"`
	Stored []byte
}

// Keep seals a value under a label, in place of what was there.
func Keep(tx db.Tx, keys *vault.Keyring, label string, plain []byte) error {
	if err := lock(tx); err != nil {
		return err
	}
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&sealedValue{label, keys.Seal(plain, label)}).Error
}

// Kept opens what Keep stored.
func Kept(tx db.Tx, keys *vault.Keyring, label string) ([]byte, error) {
	var v sealedValue
	if err := tx.Take(&v, "label = ?", label).Error; err != nil {
		return nil, db.OrNotFound(err, "That secret is no longer kept.")
	}
	return keys.Open(v.Stored, label)
}

// Forget removes what Keep stored.
func Forget(tx db.Tx, label string) error { return tx.Delete(&sealedValue{}, "label = ?", label).Error }

func resealKept(tx db.Tx, keys *vault.Keyring, done *Rotation) error {
	var stale []sealedValue
	if err := tx.Where("encode(substr(stored, 1, ?), 'hex') <> ?", vault.KeyIDSize, done.Key).Find(&stale).Error; err != nil {
		return err
	}
	for _, v := range stale {
		plain, err := keys.Open(v.Stored, v.Label)
		if err != nil {
			done.Unreadable++
			continue
		}
		if err := tx.Model(&v).Update("stored", keys.Seal(plain, v.Label)).Error; err != nil {
			return err
		}
		done.Resealed++
	}
	return nil
}
