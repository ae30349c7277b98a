// Package identity keeps people, teams, agents and the secrets that prove who they are.
package identity

import (
	"skillyard/internal/db"
	"skillyard/internal/text"
)

// Organisation is the installation's one organisation.
type Organisation struct {
	Name string
	// Demo is true if the database holds the demo.
	Demo bool
}

// GetOrganisation reads the organisation.
func GetOrganisation(tx db.Tx) (org Organisation, err error) {
	err = tx.Raw("SELECT name, demo FROM organisation").Scan(&org).Error
	return org, err
}

// SaveOrganisation replaces the organisation's details.
func SaveOrganisation(tx db.Tx, org Organisation) error {
	name, err := text.Optional("organisation", org.Name, maxName)
	if err != nil {
		return err
	}
	return tx.Exec("UPDATE organisation SET name = ?, demo = ?", name, org.Demo).Error
}

// SharedKey returns the key that replicas share through the database. The first candidate becomes it.
func SharedKey(tx db.Tx, candidate []byte) (key []byte, err error) {
	err = tx.Raw("UPDATE organisation SET shared_key = coalesce(shared_key, ?) RETURNING shared_key", db.Bytes(candidate)).Row().Scan(&key)
	return key, err
}
