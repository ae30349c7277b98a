// Package fault holds the coded errors that every layer returns. It knows no transport.
package fault

import (
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// Code is a stable name that programs may act on.
type Code string

// The product's own codes. A skill's refusal carries a code of the skill's choosing.
const (
	InvalidRequest  Code = "INVALID_REQUEST"
	InvalidInput    Code = "INVALID_INPUT"
	Unauthenticated Code = "UNAUTHENTICATED"
	BudgetExceeded  Code = "BUDGET_EXCEEDED"
	Forbidden       Code = "FORBIDDEN"
	NotSubscribed   Code = "NOT_SUBSCRIBED"
	NotFound        Code = "NOT_FOUND"
	Conflict        Code = "CONFLICT"
	VersionRetired  Code = "VERSION_RETIRED"
	TooLarge        Code = "TOO_LARGE"
	InvalidSkill    Code = "INVALID_SKILL"
	DepthExceeded   Code = "DEPENDENCY_DEPTH_EXCEEDED"
	Cancelled       Code = "CANCELLED"
	RateLimited     Code = "RATE_LIMITED"
	SkillFailed     Code = "SKILL_FAILED"
	SchemaMismatch  Code = "SCHEMA_MISMATCH"
	CircuitOpen     Code = "CIRCUIT_OPEN"
	SkillDisabled   Code = "SKILL_DISABLED"
	Unavailable     Code = "UNAVAILABLE"
	Timeout         Code = "TIMEOUT"
	Internal        Code = "INTERNAL_ERROR"
)

// Detail points at one wrong field with a JSON pointer, such as "/text".
type Detail struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Denial is an action that no role allowed. TeamID is zero unless it was on a team.
type Denial struct {
	Action string
	TeamID int64
}

// Error is a failure whose message is safe to show to whoever asked.
type Error struct {
	Code    Code     `json:"code"`
	Message string   `json:"message"`
	Details []Detail `json:"details,omitempty"`
	// FromSkill marks a skill's own refusal, whose code may spell the same as one of ours.
	FromSkill  bool          `json:"from_skill,omitempty"`
	RetryAfter time.Duration `json:"-"`
	// Denial is set if a missing permission is the cause.
	Denial *Denial `json:"-"`
	// Cause is for logs and errors.As; it is never shown.
	Cause error `json:"-"`
}

// New makes an error. The message is a sentence that names the cause and, if there is one, the fix.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Field refuses one field of a request, so that a form can show the message beside it.
func Field(field, format string, args ...any) *Error {
	return New(InvalidRequest, format, args...).At(field)
}

// Refusal is a skill's own answer that it will not do what was asked.
func Refusal(code, message string) *Error {
	return &Error{Code: Code(code), Message: message, FromSkill: true}
}

// TooBig refuses something, such as "The upload", that is past a limit in bytes.
func TooBig(what string, limit int64) *Error {
	return New(TooLarge, "%s is larger than the limit of %s.", what, humanize.IBytes(uint64(limit)))
}

// At ties the message to a field.
func (e *Error) At(field string) *Error {
	e.Details = append(e.Details, Detail{Path: "/" + field, Message: e.Message})
	return e
}

// Because records the underlying error.
func (e *Error) Because(cause error) *Error {
	e.Cause = cause
	return e
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return fmt.Sprintf("%s (%v)", e.Message, e.Cause)
	}
	return e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// From returns the fault in err. Any other error becomes an internal one that hides its text.
func From(err error) *Error {
	if f, ok := errors.AsType[*Error](err); ok {
		return f
	}
	return New(Internal, "Something went wrong on the server. Its log has the details.").Because(err)
}

// Is reports whether err is one of the product's own faults with that code.
func Is(err error, code Code) bool {
	f, ok := errors.AsType[*Error](err)
	return ok && f.Code == code && !f.FromSkill
}
