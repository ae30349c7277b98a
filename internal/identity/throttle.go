package identity

import (
	"encoding/hex"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

const (
	throttleWindow     = 10 * time.Minute
	attemptsPerAccount = 5
	attemptsPerAddress = 100
	resetsPerAccount   = 3
	resetsPerAddress   = 20
)

// What there can be too many of.
const (
	guesses = "attempts to sign in"
	resets  = "requests for a link"
)

// CountAttempt counts a guess at a password before it is checked, so that parallel guesses gain
// nothing, and refuses it once the account or the network address has had too many.
func CountAttempt(tx db.Tx, email, address string, now time.Time) error {
	if err := countAttempt(tx, "address:"+address, attemptsPerAddress, guesses, now); err != nil {
		return err
	}
	return countAttempt(tx, accountKey(email), attemptsPerAccount, guesses, now)
}

// CountReset counts a request for a password link. It treats an address that has no account like any other.
func CountReset(tx db.Tx, email, address string, now time.Time) error {
	if err := countAttempt(tx, "reset from:"+address, resetsPerAddress, resets, now); err != nil {
		return err
	}
	return countAttempt(tx, "reset:"+accountKey(email), resetsPerAccount, resets, now)
}

// ForgiveAttempts follows a right password.
func ForgiveAttempts(tx db.Tx, email, address string) error {
	return tx.Exec(`WITH account AS (DELETE FROM sign_in_attempts WHERE key = ?)
		UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE key = ?`, accountKey(email), "address:"+address).Error
}

// accountKey is a hash because people type passwords into the address field.
func accountKey(email string) string { return hex.EncodeToString(hashBytes(foldEmail(email))) }

func countAttempt(tx db.Tx, key string, limit int, what string, now time.Time) error {
	var attempts int
	var resetAt time.Time
	err := tx.Raw(`INSERT INTO sign_in_attempts AS a VALUES (@key, 1, @reset) ON CONFLICT (key) DO UPDATE
		SET attempts = CASE WHEN a.reset_at <= @now THEN 1 ELSE a.attempts + 1 END,
		    reset_at = CASE WHEN a.reset_at <= @now THEN excluded.reset_at ELSE a.reset_at END
		RETURNING attempts, reset_at`, map[string]any{"key": key, "now": now, "reset": now.Add(throttleWindow)}).Row().Scan(&attempts, &resetAt)
	if err != nil || attempts <= limit {
		return err
	}
	wait := resetAt.Sub(now)
	refusal := fault.New(fault.RateLimited, "Too many %s. Try again in %d min.", what, (wait+time.Minute-1)/time.Minute)
	refusal.RetryAfter = wait
	return refusal
}
