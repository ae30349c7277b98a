package identity

import (
	"crypto/rand"
	"crypto/sha256"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/text"
)

// CredentialKind says what a secret is for.
type CredentialKind string

// The kinds of credential.
const (
	Session       CredentialKind = "session"
	PersonalToken CredentialKind = "token"
	AgentKey      CredentialKind = "key"
)

// prefixes let people and secret scanners tell what a secret is.
var prefixes = map[CredentialKind]string{Session: "sys_", PersonalToken: "syt_", AgentKey: "syk_"}

const hintLength = 4

// Credential is a secret's record. Secrets are long and random, so a fast hash protects them.
type Credential struct {
	ID   int64
	Kind CredentialKind
	Hash []byte `json:"-"`
	// Hint is the secret's last characters, to tell it from others.
	Hint    string
	Name    string
	UserID  *int64
	AgentID *int64
	// CreatedBy is the person who made a key or a token, or zero.
	CreatedBy int64
	// Browser and Address are where a session began.
	Browser, Address string
	CreatedAt        time.Time
	ExpiresAt        *time.Time
	LastUsedAt       *time.Time
	// ReplacedAt is when a rotation gave the agent a newer key.
	ReplacedAt *time.Time
}

// Hash is the form in which a secret is stored and looked up.
func Hash(secret string) [sha256.Size]byte { return sha256.Sum256([]byte(secret)) }

func hashBytes(secret string) db.Bytes {
	sum := Hash(secret)
	return sum[:]
}

// Issue makes a new secret, stores its record, and returns it.
func Issue(tx db.Tx, credential *Credential) (secret string, err error) {
	secret = prefixes[credential.Kind] + rand.Text()
	return secret, Adopt(tx, credential, secret)
}

// Adopt stores the record of a secret that was made elsewhere.
func Adopt(tx db.Tx, credential *Credential, secret string) (err error) {
	if credential.Kind == PersonalToken {
		if credential.Name, err = text.Required("name", credential.Name, maxName); err != nil {
			return err
		}
	}
	if credential.Kind == Session {
		credential.Browser, credential.Address = visitorOf(tx.Statement.Context)
	}
	if credential.UserID != nil {
		if err := NeedActive(tx, *credential.UserID); err != nil {
			return err
		}
	}
	characters := []rune(secret)
	credential.Hash, credential.Hint = hashBytes(secret), string(characters[len(characters)-hintLength:])
	return tx.Create(credential).Error
}

// CredentialFor finds a secret's record, expired or not.
func CredentialFor(tx db.Tx, secret string) (credential Credential, err error) {
	err = tx.Take(&credential, "hash = ?", hashBytes(secret)).Error
	return credential, db.OrNotFound(err, "That key or token is not known.")
}

// TokensOf lists a person's tokens, newest first.
func TokensOf(tx db.Tx, userID int64) (tokens []Credential, err error) {
	err = tx.Order("id DESC").Find(&tokens, "user_id = ? AND kind = ?", userID, PersonalToken).Error
	return tokens, err
}

// DeleteCredential ends one secret.
func DeleteCredential(tx db.Tx, id int64) error { return tx.Delete(&Credential{ID: id}).Error }

// EndSessions signs a person out everywhere.
func EndSessions(tx db.Tx, userID int64) error {
	return tx.Delete(&Credential{}, "user_id = ? AND kind = ?", userID, Session).Error
}

// SessionsOf lists a person's sign-ins that have not expired, newest first.
func SessionsOf(tx db.Tx, userID int64, now time.Time) (sessions []Credential, err error) {
	err = tx.Order("id DESC").Find(&sessions, "user_id = ? AND kind = ? AND expires_at > ?", userID, Session, now).Error
	return sessions, err
}

// DeleteTokensNamed ends a person's tokens of one name.
func DeleteTokensNamed(tx db.Tx, userID int64, name string) error {
	return tx.Delete(&Credential{}, "user_id = ? AND kind = ? AND name = ?", userID, PersonalToken, name).Error
}

// EndOwnTokens ends the tokens that were made from within a person's account, and counts them.
func EndOwnTokens(tx db.Tx, userID int64) (int64, error) {
	result := tx.Delete(&Credential{}, "user_id = ? AND kind = ? AND created_by = user_id", userID, PersonalToken)
	return result.RowsAffected, result.Error
}
