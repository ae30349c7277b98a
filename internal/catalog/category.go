package catalog

import (
	"slices"
	"strings"

	"gorm.io/gorm"

	"skillyard/internal/db"
)

// InCategory reads, by name and without their drafts, the skills in a category, whatever its letter case.
func InCategory(tx db.Tx, category string) ([]*Listing, error) {
	var spellings []string
	if err := tx.Model(&Skill{}).Distinct().Pluck("category", &spellings).Error; err != nil {
		return nil, err
	}
	// Compared here, since what the database folds depends on its locale.
	spellings = slices.DeleteFunc(spellings, func(spelling string) bool { return !strings.EqualFold(spelling, category) })
	var skills []Skill
	if err := tx.Order("name_key").Find(&skills, "category IN ?", spellings).Error; err != nil {
		return nil, err
	}
	var versions []*Version
	err := tx.Session(&gorm.Session{QueryFields: true}).
		Find(&versions, "skill_id IN (SELECT id FROM skills WHERE category IN ?) AND status NOT IN ?", spellings, []Status{Draft, discarded}).Error
	if err != nil {
		return nil, err
	}
	bySkill := map[int64][]*Version{}
	for _, v := range versions {
		bySkill[v.SkillID] = append(bySkill[v.SkillID], v)
	}
	listings := make([]*Listing, len(skills))
	for i, skill := range skills {
		listings[i] = &Listing{Skill: skill, Versions: bySkill[skill.ID]}
		if err := listings[i].sortVersions(); err != nil {
			return nil, err
		}
	}
	return listings, nil
}
