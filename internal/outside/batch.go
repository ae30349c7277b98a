// Package outside keeps what agents report of the tools that they run themselves.
package outside

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// The limits of a report.
const (
	MaxUses         = 1000
	MaxToolsPerTeam = 500

	maxName     = 128
	longestUse  = 24 * time.Hour
	oldestUse   = 7 * 24 * time.Hour
	clockLeeway = 5 * time.Minute
	// A batch is remembered until its uses are too old to be sent again.
	batchesKept = oldestUse + 24*time.Hour
)

// Use is one run of a tool. A zero At is the time of the report.
type Use struct {
	Tool       string
	At         time.Time
	DurationMS float64
	Failed     bool
}

// Batch is one report. ID is the reporter's own name for it.
type Batch struct {
	ID   string
	Uses []Use
}

// Key is what the spellings of one tool's name share: its letters and digits, in lower case.
func Key(name string) string {
	// Normalised again, since dropping a character can bring a letter and an accent together.
	return norm.NFKC.String(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name)))
}

// Check trims the batch's names, and refuses it for its first bad item.
func (b *Batch) Check(now time.Time) (err error) {
	if b.ID, err = text.Required("batch_id", b.ID, maxName); err != nil {
		return err
	}
	switch {
	case len(b.Uses) == 0:
		return fault.Field("uses", "The batch holds no uses.")
	case len(b.Uses) > MaxUses:
		return fault.New(fault.TooLarge, "The batch holds %d uses, and the most is %d. Split it.", len(b.Uses), MaxUses).At("uses")
	}
	for i := range b.Uses {
		if err := b.Uses[i].check(i, now); err != nil {
			return err
		}
	}
	return nil
}

func (u *Use) check(place int, now time.Time) (err error) {
	if u.Tool, err = text.Required("tool", u.Tool, maxName); err != nil {
		return badUse(place, "tool", fault.From(err).Message)
	}
	switch key := Key(u.Tool); {
	case key == "" || strings.ContainsFunc(u.Tool, unicode.IsControl):
		return badUse(place, "tool", "A tool's name is one line with a letter or a digit in it.")
	case len(key) > 4*maxName:
		// Normalising can turn one character into many.
		return badUse(place, "tool", "The tool's name is too long.")
	case u.DurationMS < 0 || u.DurationMS > float64(longestUse.Milliseconds()):
		return badUse(place, "duration_ms", fmt.Sprintf("The duration is 0 to %d milliseconds.", longestUse.Milliseconds()))
	case u.At.After(now.Add(clockLeeway)):
		return badUse(place, "at", "The time is in the future. Check the clock and its zone.")
	case !u.At.IsZero() && u.At.Before(now.Add(-oldestUse)):
		return badUse(place, "at", "The time is more than 7 days ago.")
	}
	return nil
}

func badUse(place int, field, why string) error {
	return fault.Field(fmt.Sprintf("uses/%d/%s", place, field), "uses[%d]: %s Nothing of the batch was counted.", place, why)
}

// digest tells a batch that is sent again from another with the same id.
func (b *Batch) digest() []byte {
	sum := sha256.New()
	for _, u := range b.Uses {
		_, _ = fmt.Fprintf(sum, "%q %d %v %v\n", u.Tool, u.At.UnixMicro(), u.DurationMS, u.Failed)
	}
	return sum.Sum(nil)
}
