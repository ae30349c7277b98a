// Package review keeps what people say of the skills that their teams have called.
package review

import (
	"strings"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// MaxStars is the best rating. The worst is one star.
const MaxStars = 5

const (
	maxText   = 4000
	maxReason = 500
)

// Review is one person's opinion of one skill.
type Review struct {
	ID      int64
	SkillID int64
	UserID  int64
	// TeamID is the team whose call to Version earned the right to review.
	TeamID    int64
	Version   string
	Stars     int
	Text      string
	CreatedAt time.Time
	EditedAt  *time.Time

	Answer string
	// AnsweredBy is the name of the team that owned the skill then.
	AnsweredBy string
	AnsweredAt *time.Time

	HiddenReason string
}

// Hidden reports whether a curator has taken the review out of the list and the mean.
func (r Review) Hidden() bool { return r.HiddenReason != "" }

// Say sets the opinion, and reports whether that changed anything.
func (r *Review) Say(stars int, words, version string, now time.Time) (changed bool, err error) {
	if stars < 1 || stars > MaxStars {
		return false, fault.Field("stars", "Give from 1 to %d stars.", MaxStars)
	}
	if words, err = text.Optional("text", plainLines(words), maxText); err != nil {
		return false, err
	}
	if r.Stars == stars && r.Text == words && r.Version == version {
		return false, nil
	}
	r.Stars, r.Text, r.Version = stars, words, version
	if r.ID == 0 {
		r.CreatedAt = now
	} else {
		r.EditedAt = &now
	}
	return true, nil
}

// Reply sets the owning team's answer. No words withdraw it.
func (r *Review) Reply(words, team string, now time.Time) (err error) {
	r.Answer, err = text.Optional("answer", plainLines(words), maxText)
	r.AnsweredBy, r.AnsweredAt = team, &now
	if r.Answer == "" {
		r.AnsweredBy, r.AnsweredAt = "", nil
	}
	return err
}

// Hide needs a reason, which the author is shown.
func (r *Review) Hide(reason string) (err error) {
	r.HiddenReason, err = text.Required("reason", reason, maxReason)
	return err
}

// Unhide puts a hidden review back.
func (r *Review) Unhide() error {
	if !r.Hidden() {
		return fault.New(fault.Conflict, "That review is not hidden.")
	}
	r.HiddenReason = ""
	return nil
}

// plainLines makes a form's text the same as the API's.
func plainLines(words string) string { return strings.ReplaceAll(words, "\r\n", "\n") }

// Spread counts the reviews that are not hidden: those of one star first.
type Spread [MaxStars]int

// Totals gives the number of reviews and the sum of their stars.
func (s Spread) Totals() (count, sum int) {
	for i, n := range s {
		count, sum = count+n, sum+n*(i+1)
	}
	return count, sum
}
