package schema

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"skillyard/internal/text"
)

const (
	disguisePrefix   = "ecmascript-"
	maxPatternLength = 10_000
	// Backtracking keeps a stack that grows with the text.
	maxBacktrackedBytes = 1 << 20
)

// pattern is an ECMAScript regular expression. It runs in linear time unless it needs backtracking.
type pattern struct {
	written      string
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

// disguise gets a pattern past the library, which refuses what Go's own syntax cannot say.
func disguise(written string) string {
	if len(written) <= maxPatternLength && !strings.HasPrefix(written, disguisePrefix) {
		if _, err := regexp.Compile(written); err == nil {
			return written
		}
	}
	return disguisePrefix + hex.EncodeToString([]byte(written))
}

func compilePattern(disguised, pointer string) (*pattern, error) {
	p := &pattern{written: disguised}
	if encoded, ok := strings.CutPrefix(disguised, disguisePrefix); ok {
		written, _ := hex.DecodeString(encoded) // disguise wrote it
		p.written = string(written)
	}
	if len(p.written) > maxPatternLength {
		return nil, &Error{pointer, fmt.Sprintf("The pattern is longer than %d bytes.", maxPatternLength), "Shorten it."}
	}
	translated := translate(p.written)
	var err error
	if p.linear, err = regexp.Compile(translated); err == nil {
		return p, nil
	}
	if p.backtracking, err = regexp2.Compile(translated, regexp2.ECMAScript|regexp2.Unicode); err != nil {
		problem, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
		reason := fmt.Sprintf("The pattern %s is not valid: %s.", p, text.Clip(problem, 120))
		return nil, &Error{pointer, reason, "Write it as a JavaScript regular expression, without the slashes."}
	}
	return p, nil
}

func (p *pattern) String() string { return text.Clip(p.written, 120) }

// matches never guesses: if it cannot finish, the whole check is cut off, even under "not".
func (p *pattern) matches(s string, b *budget) bool {
	if p.linear != nil {
		return p.linear.MatchString(s)
	}
	if len(s) > maxBacktrackedBytes {
		panic(overBudget(fmt.Sprintf("the pattern %s cannot be run on more than 1 MiB of text", p)))
	}
	start := time.Now()
	p.backtracking.MatchTimeout = maxPatternTime - b.patternTime
	matched, err := p.backtracking.MatchString(s)
	if b.patternTime += time.Since(start); err != nil || b.patternTime >= maxPatternTime {
		panic(overBudget(fmt.Sprintf("the pattern %s takes too long on this text", p)))
	}
	return matched
}
