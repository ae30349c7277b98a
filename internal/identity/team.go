package identity

import (
	"regexp"
	"strings"
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// Team owns skills, agents and a budget.
type Team struct {
	ID        int64
	Slug      string
	Name      string
	CreatedAt time.Time
	// ArchivedAt is set while the team can do nothing. Its ledger stays.
	ArchivedAt *time.Time
}

// Membership is a person's role in a team.
type Membership struct {
	TeamID    int64 `gorm:"primaryKey"`
	UserID    int64 `gorm:"primaryKey"`
	Role      string
	CreatedAt time.Time
}

// Seat is a team and someone's role in it.
type Seat struct {
	TeamID int64
	Slug   string
	Name   string
	Role   string
}

const maxSlug = 64

var slugPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

// CreateTeam checks and stores a new team.
func CreateTeam(tx db.Tx, team *Team) (err error) {
	if team.Slug, err = text.Required("slug", strings.ToLower(team.Slug), maxSlug); err != nil {
		return err
	}
	if !slugPattern.MatchString(team.Slug) {
		return fault.Field("slug", "A slug is letters, digits, - and _, and starts with a letter or digit, such as data-platform.")
	}
	if team.Name, err = text.Required("name", team.Name, maxName); err != nil {
		return err
	}
	if err = tx.Create(team).Error; db.IsDuplicate(err) {
		return fault.New(fault.Conflict, "There is already a team %q.", team.Slug).At("slug")
	}
	return err
}

// TeamBySlug finds a team.
func TeamBySlug(tx db.Tx, slug string) (team Team, err error) {
	err = tx.Take(&team, "slug = ?", strings.ToLower(slug)).Error
	return team, db.OrNotFound(err, "There is no team %q.", text.Clip(slug, maxSlug))
}

// TeamByID finds a team.
func TeamByID(tx db.Tx, id int64) (team Team, err error) {
	err = tx.Take(&team, id).Error
	return team, db.OrNotFound(err, "That team does not exist.")
}

// SeatsOf returns a person's teams, by name.
func SeatsOf(tx db.Tx, userID int64) (seats []Seat, err error) {
	err = tx.Raw(`SELECT m.team_id, t.slug, t.name, m.role FROM memberships m JOIN teams t ON t.id = m.team_id
		WHERE m.user_id = ? ORDER BY t.name, t.id`, userID).Scan(&seats).Error
	return seats, err
}

// RoleInTeam returns a person's role in a team, or "" if they are not in it.
func RoleInTeam(tx db.Tx, teamID, userID int64) (role string, err error) {
	err = tx.Raw("SELECT role FROM memberships WHERE team_id = ? AND user_id = ?", teamID, userID).Scan(&role).Error
	return role, err
}

// MembersWithRole returns the ids of a team's active people who hold one of these roles.
func MembersWithRole(tx db.Tx, teamID int64, roles ...string) (ids []int64, err error) {
	err = tx.Model(&Membership{}).Joins("JOIN users u ON u.id = user_id AND u.deactivated_at IS NULL").
		Where("team_id = ? AND memberships.role IN ?", teamID, roles).Order("user_id").Pluck("user_id", &ids).Error
	return ids, err
}

// SaveMembership adds a person to a team or changes their role.
func SaveMembership(tx db.Tx, m Membership) error {
	return tx.Clauses(clause.OnConflict{
		Columns:   []clause.Column{{Name: "team_id"}, {Name: "user_id"}},
		DoUpdates: clause.AssignmentColumns([]string{"role"}),
	}).Create(&m).Error
}

// RemoveMembership takes a person out of a team.
func RemoveMembership(tx db.Tx, teamID, userID int64) error {
	return tx.Delete(&Membership{TeamID: teamID, UserID: userID}).Error
}
