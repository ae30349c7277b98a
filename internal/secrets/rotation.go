package secrets

import (
	"slices"

	"skillyard/internal/db"
	"skillyard/internal/vault"
)

// KeyUse is how many secrets are sealed under one key.
type KeyUse struct {
	ID      string `json:"id" doc:"The start of the key's SHA-256, in hex"`
	Secrets int    `json:"secrets"`
	Current bool   `json:"current" doc:"Whether new secrets are sealed under it"`
	Held    bool   `json:"held" doc:"Whether this server has it"`
}

// Keys lists this server's keys in their order, then those that it lacks and secrets need.
func Keys(tx db.Tx, keys *vault.Keyring) ([]KeyUse, error) {
	var counted, uses []KeyUse
	err := tx.Raw(`SELECT encode(substr(stored, 1, ?), 'hex') AS id, count(*) AS secrets
		FROM (SELECT stored FROM team_variables WHERE secret UNION ALL SELECT stored FROM sealed_values) sealed GROUP BY 1 ORDER BY 1`, vault.KeyIDSize).Scan(&counted).Error
	for i, id := range keys.IDs() {
		uses = append(uses, KeyUse{ID: id, Current: i == 0, Held: true})
	}
	for _, count := range counted {
		if i := slices.IndexFunc(uses, func(use KeyUse) bool { return use.ID == count.ID }); i >= 0 {
			uses[i].Secrets = count.Secrets
		} else {
			uses = append(uses, count)
		}
	}
	return uses, err
}

// Lacking lists the keys that secrets need beyond those held, which may be none.
func Lacking(tx db.Tx, held [][]byte) ([]KeyUse, error) {
	ring, err := vault.New(vault.NewKey(), held...)
	if err != nil {
		return nil, err
	}
	uses, err := Keys(tx, ring)
	return slices.DeleteFunc(uses, func(use KeyUse) bool { return use.Held }), err
}

// Rotation is what Reseal did.
type Rotation struct {
	Key        string `json:"key" doc:"The id of the key that the secrets are now under"`
	Resealed   int    `json:"resealed"`
	Unreadable int    `json:"unreadable" doc:"Secrets that this server cannot open, which were left as they were"`
}

// Reseal puts every secret that it can open under the first key.
func Reseal(tx db.Tx, keys *vault.Keyring) (Rotation, error) {
	done := Rotation{Key: keys.IDs()[0]}
	if err := lock(tx); err != nil {
		return done, err
	}
	var stale []Variable
	if err := tx.Where("secret AND encode(substr(stored, 1, ?), 'hex') <> ?", vault.KeyIDSize, done.Key).Find(&stale).Error; err != nil {
		return done, err
	}
	for _, v := range stale {
		value, err := v.Value(keys)
		if err != nil {
			done.Unreadable++
			continue
		}
		if err := tx.Model(&v).Update("stored", keys.Seal([]byte(value), v.label())).Error; err != nil {
			return done, err
		}
		done.Resealed++
	}
	err := resealKept(tx, keys, &done)
	return done, err
}
