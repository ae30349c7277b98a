// Package feed keeps the tokens of teams' feeds, and packs SKILL.md skills as the skills command wants them.
package feed

import (
	"crypto/rand"
	"crypto/sha256"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/text"
)

const (
	prefix     = "syf_"
	hintLength = 4
	maxName    = 100
	// useStep is how exact LastUsedAt is, so that an install of many files writes once.
	useStep = time.Minute
)

// Token opens one team's feed. It is no credential: it travels in addresses, so it must open nothing else.
type Token struct {
	ID     int64
	TeamID int64
	Name   string
	Hash   db.Bytes
	// Hint is the secret's last characters.
	Hint       string
	CreatedBy  string
	CreatedAt  time.Time
	LastUsedAt *time.Time
}

// TableName tells GORM where tokens are.
func (Token) TableName() string { return "feed_tokens" }

func hash(secret string) db.Bytes {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Issue stores a new token and returns its secret, which is not kept.
func Issue(tx db.Tx, token *Token) (secret string, err error) {
	if token.Name, err = text.Required("name", token.Name, maxName); err != nil {
		return "", err
	}
	secret = prefix + rand.Text()
	token.Hash, token.Hint = hash(secret), secret[len(secret)-hintLength:]
	return secret, tx.Create(token).Error
}

// Use finds a secret's token, and notes the time.
func Use(tx db.Tx, secret string, now time.Time) (token Token, err error) {
	if err := tx.Take(&token, "hash = ?", hash(secret)).Error; err != nil {
		return token, db.OrNotFound(err, "No feed has this address. Its token may have been revoked.")
	}
	if token.LastUsedAt == nil || now.Sub(*token.LastUsedAt) >= useStep {
		err = tx.Model(&token).Update("last_used_at", now).Error
	}
	return token, err
}

// Revoke deletes one of a team's tokens.
func Revoke(tx db.Tx, teamID, id int64) (token Token, err error) {
	if err := tx.Take(&token, "id = ? AND team_id = ?", id, teamID).Error; err != nil {
		return token, db.OrNotFound(err, "This team has no feed token %d.", id)
	}
	return token, tx.Delete(&token).Error
}
