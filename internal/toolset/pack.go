// Package toolset keeps what decides an agent's tools: its team's packs, its limit, and the weights
// that choose between skills.
package toolset

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const (
	// MaxItems bounds a pack's skills, each list of an agent's limit, and a team's packs.
	MaxItems       = 500
	maxName        = 64
	maxDescription = 300
)

// Pack is a team's named set of skills.
type Pack struct {
	ID          int64
	TeamID      int64
	Name        string
	Description string
	CreatedAt   time.Time
}

type packSkill struct{ PackID, SkillID int64 }

// SavePack stores a new or changed pack, with just these skills.
func SavePack(tx db.Tx, pack *Pack, skillIDs []int64) (err error) {
	if pack.Name, err = text.Required("name", pack.Name, maxName); err != nil {
		return err
	}
	if pack.Description, err = text.Optional("description", pack.Description, maxDescription); err != nil {
		return err
	}
	var others int64
	if err := tx.Model(&Pack{}).Where("team_id = ? AND id <> ?", pack.TeamID, pack.ID).Count(&others).Error; err != nil {
		return err
	}
	if others >= MaxItems {
		return fault.New(fault.Conflict, "A team has at most %d packs. Delete one first.", MaxItems)
	}
	if err := tx.Save(pack).Error; db.IsDuplicate(err) {
		taken := fault.Field("name", "The team already has a pack named %q.", pack.Name)
		taken.Code = fault.Conflict
		return taken
	} else if err != nil {
		return err
	}
	if err := tx.Delete(&packSkill{}, "pack_id = ?", pack.ID).Error; err != nil || len(skillIDs) == 0 {
		return err
	}
	rows := make([]packSkill, len(skillIDs))
	for i, id := range skillIDs {
		rows[i] = packSkill{pack.ID, id}
	}
	return tx.Create(rows).Error
}

// DeletePack takes a pack from every agent that has it. Those agents stay limited.
func DeletePack(tx db.Tx, id int64) error { return tx.Delete(&Pack{}, id).Error }
