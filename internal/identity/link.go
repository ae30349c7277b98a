package identity

import (
	"crypto/rand"
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
)

// LinkPurpose says what a one-time link does.
type LinkPurpose string

// The purposes of a link.
const (
	SetUp          LinkPurpose = "setup"
	Invitation     LinkPurpose = "invitation"
	ChoosePassword LinkPurpose = "password"
)

var linkLifetimes = map[LinkPurpose]time.Duration{SetUp: 24 * time.Hour, Invitation: 7 * 24 * time.Hour, ChoosePassword: 72 * time.Hour}

const deadLink = "This link has been used, was withdrawn or has expired. Ask for a new one."

// Link works once. Email, if set, is the only person it works for.
type Link struct {
	ID      int64
	Purpose LinkPurpose
	Hash    []byte `json:"-"`
	Email   string
	TeamID  *int64
	Role    string
	// CreatedBy is zero for the server itself.
	CreatedBy int64
	CreatedAt time.Time
	ExpiresAt time.Time
}

// CreateLink stores a link and returns its token, which is not kept. Without ExpiresAt, it lasts as long as its purpose says.
func CreateLink(tx db.Tx, link *Link) (token string, err error) {
	token = rand.Text()
	if link.Hash = hashBytes(token); link.ExpiresAt.IsZero() {
		link.ExpiresAt = link.CreatedAt.Add(linkLifetimes[link.Purpose])
	}
	return token, tx.Create(link).Error
}

// FindLink reads a link that still works. In a transaction it also locks it.
func FindLink(tx db.Tx, purpose LinkPurpose, token string, now time.Time) (link Link, err error) {
	err = tx.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate}).
		Take(&link, "hash = ? AND purpose = ? AND expires_at > ?", hashBytes(token), purpose, now).Error
	return link, db.OrNotFound(err, deadLink)
}

// UseLink reads a link and ends it.
func UseLink(tx db.Tx, purpose LinkPurpose, token string, now time.Time) (Link, error) {
	link, err := FindLink(tx, purpose, token, now)
	if err != nil {
		return link, err
	}
	return link, tx.Delete(&link).Error
}

// ReserveLink makes a link work for one address only.
func ReserveLink(tx db.Tx, id int64, email string) error {
	return tx.Model(&Link{ID: id}).Update("email", email).Error
}

// DeleteLinks ends all links of one purpose for one address.
func DeleteLinks(tx db.Tx, purpose LinkPurpose, email string) error {
	return tx.Delete(&Link{}, "purpose = ? AND email = ?", purpose, email).Error
}

// DeleteLinksBy ends the links that a person made: for one team, or all of them if teamID is zero.
func DeleteLinksBy(tx db.Tx, userID, teamID int64) error {
	return tx.Delete(&Link{}, "created_by = ? AND (? = 0 OR team_id = ?)", userID, teamID, teamID).Error
}

// OpenInvitations lists a team's invitations that still work, newest first.
func OpenInvitations(tx db.Tx, teamID int64, now time.Time) (links []Link, err error) {
	err = tx.Order("id DESC").Find(&links, "purpose = ? AND team_id = ? AND expires_at > ?", Invitation, teamID, now).Error
	return links, err
}

// WithdrawInvitation ends one of a team's invitations and returns it.
func WithdrawInvitation(tx db.Tx, teamID, id int64) (link Link, err error) {
	if err := tx.Take(&link, "id = ? AND purpose = ? AND team_id = ?", id, Invitation, teamID).Error; err != nil {
		return link, db.OrNotFound(err, "This team has no open invitation %d.", id)
	}
	return link, tx.Delete(&link).Error
}
