package identity

import (
	"net/mail"
	"strings"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const (
	maxName  = 200
	maxEmail = 254
)

// OperatorEmail is the account that holds the token given at start. No person may take the address.
const OperatorEmail = "operator@skillyard.invalid"

// User is a person. PasswordHash is empty until they choose a password.
type User struct {
	ID           int64
	Email        string
	Name         string
	Role         string
	PasswordHash string `json:"-"`
	CreatedAt    time.Time
	// DeactivatedAt is set while the person has no access.
	DeactivatedAt *time.Time
}

// CleanEmail checks an address and gives the form in which it is stored.
func CleanEmail(email string) (string, error) {
	email, err := text.Required("email", email, maxEmail)
	if err != nil {
		return "", err
	}
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email {
		return "", fault.Field("email", "%q is not a mail address such as name@example.com.", email)
	}
	return foldEmail(email), nil
}

func foldEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

// CreateUser checks and stores a new person.
func CreateUser(tx db.Tx, user *User) (err error) {
	if user.Email, err = CleanEmail(user.Email); err != nil {
		return err
	}
	if user.Email == OperatorEmail {
		return fault.Field("email", "%s is reserved for the token given to the server at start.", OperatorEmail)
	}
	if user.Name, err = text.Required("name", user.Name, maxName); err != nil {
		return err
	}
	if err = tx.Create(user).Error; db.IsDuplicate(err) {
		return fault.New(fault.Conflict, "Someone with the address %s already has an account.", user.Email).At("email")
	}
	return err
}

// CreateOperator stores the account that holds the token given at start.
func CreateOperator(tx db.Tx, role string, now time.Time) (User, error) {
	user := User{Email: OperatorEmail, Name: "Operator", Role: role, CreatedAt: now}
	err := tx.Create(&user).Error
	return user, err
}

// UserByEmail finds a person, whatever the address's case.
func UserByEmail(tx db.Tx, email string) (user User, err error) {
	err = tx.Take(&user, "email = ?", foldEmail(email)).Error
	return user, db.OrNotFound(err, "Nobody has the address %q.", text.Clip(email, maxEmail))
}

// UserByID finds a person.
func UserByID(tx db.Tx, id int64) (user User, err error) {
	err = tx.Take(&user, id).Error
	return user, db.OrNotFound(err, "That person does not exist.")
}

// UsersWithRole returns the ids of the active people who hold one of these organisation roles.
func UsersWithRole(tx db.Tx, roles ...string) (ids []int64, err error) {
	err = tx.Model(&User{}).Where("role IN ? AND deactivated_at IS NULL", roles).Order("id").Pluck("id", &ids).Error
	return ids, err
}

// SetRole changes a person's organisation role.
func SetRole(tx db.Tx, userID int64, role string) error {
	return tx.Model(&User{ID: userID}).Update("role", role).Error
}

// SetPasswordHash changes a person's password.
func SetPasswordHash(tx db.Tx, userID int64, hash string) error {
	return tx.Model(&User{ID: userID}).Update("password_hash", hash).Error
}

// Rename changes a person's name.
func Rename(tx db.Tx, userID int64, name string) error {
	name, err := text.Required("name", name, maxName)
	if err != nil {
		return err
	}
	return tx.Model(&User{ID: userID}).Update("name", name).Error
}
