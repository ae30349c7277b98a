// Package secrets keeps what skills are given: their teams' settings and secrets, and host folders.
package secrets

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
	"skillyard/internal/vault"
)

// The limits on a value, and on the variables of one team.
const (
	MaxValueBytes = 32 << 10
	MaxVariables  = 500
)

// Variable is one of a team's settings or secrets.
type Variable struct {
	TeamID int64  `gorm:"primaryKey"`
	Name   string `gorm:"primaryKey"`
	Secret bool
	// Stored is sealed if the variable is a secret.
	Stored    []byte
	UpdatedBy string
	UpdatedAt time.Time `gorm:"autoUpdateTime:false"`
}

// TableName tells GORM where variables are.
func (Variable) TableName() string { return "team_variables" }

// label binds a secret to its team and name, so that a copy in another row does not open.
func (v *Variable) label() string { return fmt.Sprintf("secret/%d/%s", v.TeamID, v.Name) }

// Value opens the variable.
func (v *Variable) Value(keys *vault.Keyring) (string, error) {
	if !v.Secret {
		return string(v.Stored), nil
	}
	plain, err := keys.Open(v.Stored, v.label())
	return string(plain), err
}

// Set checks a variable and stores it, in place of any of that name.
func Set(tx db.Tx, keys *vault.Keyring, v *Variable, value string) (replaced bool, err error) {
	if v.Name, err = cleanName(v.Name); err != nil {
		return false, err
	}
	if value, err = cleanValue(value); err != nil {
		return false, err
	}
	if v.Stored = []byte(value); v.Secret {
		v.Stored = keys.Seal(v.Stored, v.label())
	}
	if err := lock(tx); err != nil {
		return false, err
	}
	var held struct{ Same, Others int }
	err = tx.Raw(`SELECT count(*) FILTER (WHERE name = ?) AS same, count(*) FILTER (WHERE name <> ?) AS others
		FROM team_variables WHERE team_id = ?`, v.Name, v.Name, v.TeamID).Scan(&held).Error
	if err != nil {
		return false, err
	}
	if held.Others >= MaxVariables {
		return false, fault.New(fault.Conflict, "A team keeps at most %d settings and secrets. Delete one first.", MaxVariables)
	}
	return held.Same > 0, tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(v).Error
}

// Delete removes a variable and returns it.
func Delete(tx db.Tx, teamID int64, name string) (v Variable, err error) {
	if err := lock(tx); err != nil {
		return v, err
	}
	if err := tx.Where("team_id = ? AND name = ?", teamID, name).Take(&v).Error; err != nil {
		return v, db.OrNotFound(err, "The team has no setting or secret named %q.", text.Clip(name, 100))
	}
	return v, tx.Delete(&v).Error
}

// OfTeam lists a team's variables by name.
func OfTeam(tx db.Tx, teamID int64) (variables []Variable, err error) {
	return variables, tx.Where("team_id = ?", teamID).Order("name").Find(&variables).Error
}

// Named finds those of the names that a team has set.
func Named(tx db.Tx, teamID int64, names []string) (variables []Variable, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	return variables, tx.Where("team_id = ? AND name IN ?", teamID, names).Order("name").Find(&variables).Error
}

// lock keeps a rotation from writing an old value over a new one.
func lock(tx db.Tx) error { return tx.Lock("team_variables") }

func cleanName(name string) (string, error) {
	switch name = strings.TrimSpace(name); {
	case !manifest.IsVariableName(name):
		// The name is not repeated: it may be a value that was pasted into the wrong field.
		return "", fault.Field("name", `A name is up to 100 letters, digits and "_", and does not start with a digit, such as API_KEY.`)
	case manifest.IsReservedVariable(name):
		return "", fault.Field("name", "The sandbox sets %s itself. Choose another name.", name)
	}
	return name, nil
}

// cleanValue undoes what editors, browsers and `echo` add. One line loses the line breaks around
// it, which would spoil a header. Several keep theirs, since some readers of PEM need the last.
func cleanValue(value string) (string, error) {
	value = strings.ReplaceAll(strings.TrimPrefix(value, "\uFEFF"), "\r\n", "\n")
	if line := strings.Trim(value, "\r\n"); !strings.Contains(line, "\n") {
		value = line
	}
	switch {
	case len(value) > MaxValueBytes:
		return "", fault.TooBig("The value", MaxValueBytes).At("value")
	case strings.TrimSpace(value) == "":
		return "", fault.Field("value", "The value is missing.")
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		return "", fault.Field("value", "The value holds a NUL byte or is not UTF-8. Encode binary data, as with base64.")
	}
	return value, nil
}
