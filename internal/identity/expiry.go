package identity

import (
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

const (
	day = 24 * time.Hour
	// FirstWarning is how long before a key or token expires its people first hear of it.
	FirstWarning = 14 * day
	lastWarning  = day
	// expiredKept is how long an expired key or token stays listed, and is refused with its date.
	expiredKept     = 30 * day
	maxLifetimeDays = 3650
)

// ExpiryAfter is the end of a key or token that lasts some days. With 0 days it is nil: never.
func ExpiryAfter(now time.Time, days int) (*time.Time, error) {
	if days < 0 || days > maxLifetimeDays {
		return nil, fault.Field("expires_in_days", "A key or token lasts from 1 to %d days. 0 means that it never expires.", maxLifetimeDays)
	}
	if days == 0 {
		return nil, nil
	}
	return new(now.Add(time.Duration(days) * day)), nil
}

// Expired reports whether the secret's time has passed.
func (c Credential) Expired(now time.Time) bool {
	return c.ExpiresAt != nil && !now.Before(*c.ExpiresAt)
}

// Expiring reports whether the secret ends soon, or has ended, and nothing has taken its place.
func (c Credential) Expiring(now time.Time) bool {
	return c.ReplacedAt == nil && c.Expired(now.Add(FirstWarning))
}

// LifetimeDays is how long the secret was made to last, or 0 for ever.
func (c Credential) LifetimeDays() int {
	if c.ExpiresAt == nil || c.ReplacedAt != nil {
		return 0
	}
	return int(c.ExpiresAt.Sub(c.CreatedAt).Round(day) / day)
}

// ClaimWarnings returns the keys and tokens whose people are due a warning, and notes that they had it.
// A warning whose time had come before the secret was made is left out.
func ClaimWarnings(tx db.Tx, now time.Time) (due []Credential, err error) {
	const warningDue = "expires_at - make_interval(secs => ?) BETWEEN coalesce(warned_at, created_at) + interval '1 second' AND ?"
	err = tx.Model(&due).Clauses(clause.Returning{}).
		Where("kind <> ? AND replaced_at IS NULL AND expires_at > ?", Session, now).
		Where(warningDue+" OR "+warningDue, FirstWarning.Seconds(), now, lastWarning.Seconds(), now).Update("warned_at", now).Error
	return due, err
}

// DeleteExpired removes the secrets, links and sign-in counts whose time has passed.
func DeleteExpired(tx db.Tx, now time.Time) error {
	return tx.Exec(`WITH c AS (DELETE FROM credentials WHERE expires_at <= @long_ago OR kind = @session AND expires_at <= @now),
			l AS (DELETE FROM links WHERE expires_at <= @now)
		DELETE FROM sign_in_attempts WHERE reset_at <= @now`, map[string]any{"now": now, "long_ago": now.Add(-expiredKept), "session": Session}).Error
}
