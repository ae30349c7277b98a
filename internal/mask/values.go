package mask

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// shortestValue is in bytes. A shorter one would match ordinary text.
const shortestValue = 4

var escapeJSON = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// Values hides known values wherever a text repeats them. The zero value hides nothing.
type Values struct {
	spellings []string
	replacer  *strings.Replacer
}

// NewValues knows each value as it is, and as JSON and URLs spell it.
func NewValues(values []string) Values {
	var v Values
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) >= shortestValue {
			escaped := escapeJSON.Replace(value)
			v.spellings = append(v.spellings, value, escaped, inASCII(escaped), url.QueryEscape(value), url.PathEscape(value))
		}
	}
	if len(v.spellings) == 0 {
		return v
	}
	// Longest first, so that a value that holds another is hidden whole.
	slices.SortFunc(v.spellings, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	v.spellings = slices.Compact(v.spellings)
	pairs := make([]string, 0, 2*len(v.spellings))
	for _, spelling := range v.spellings {
		pairs = append(pairs, spelling, Hidden)
	}
	v.replacer = strings.NewReplacer(pairs...)
	return v
}

// Hide also hides the start of a value, where the text was cut short in it.
func (v Values) Hide(text string) string {
	if v.replacer == nil || text == "" {
		return text
	}
	text = v.replacer.Replace(text)
	kept, cut := strings.CutSuffix(text, "…")
	if !cut {
		return text
	}
	for _, spelling := range v.spellings {
		for n := min(len(spelling), len(kept)); n >= shortestValue; n-- {
			if strings.HasSuffix(kept, spelling[:n]) {
				return kept[:len(kept)-n] + Hidden + "…"
			}
		}
	}
	return text
}

// inASCII escapes as Python's json does.
func inASCII(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}
