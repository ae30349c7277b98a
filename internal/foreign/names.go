package foreign

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"skillyard/internal/manifest"
)

const maxName = 64

var unusable = regexp.MustCompile(`[^\w.-]+`)

// MendName returns a name that a skill may have, and the same one each time. Where letters are lost,
// a short hash keeps different names apart.
func MendName(wanted string) string {
	if manifest.ValidName(wanted) {
		return wanted
	}
	lost := false
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		lost = lost || r > unicode.MaxASCII && unicode.IsLetter(r)
		return r
	}, norm.NFKD.String(wanted))
	name := strings.Trim(unusable.ReplaceAllString(unaccented, "_"), "_.-")
	if name == "" {
		name, lost = "tool", true
	}
	if !lost && len(name) <= maxName {
		return name
	}
	sum := sha256.Sum256([]byte(wanted))
	mark := fmt.Sprintf("_%x", sum[:3])
	return name[:min(len(name), maxName-len(mark))] + mark
}

// Names is the names that are taken, each as its manifest.NameKey.
type Names map[string]bool

// Assign takes a free name for each one wanted. A clash gets the prefix, and then a number too.
func (taken Names) Assign(wanted []string, prefix string) []string {
	names := make([]string, len(wanted))
	take := func(i int, name string) {
		if key := manifest.NameKey(name); !taken[key] {
			names[i], taken[key] = name, true
		}
	}
	for i, name := range wanted {
		take(i, MendName(name))
	}
	for i, name := range wanted {
		for try := 1; names[i] == ""; try++ {
			prefixed := prefix + "_" + MendName(name)
			if try > 1 {
				prefixed += fmt.Sprint("_", try)
			}
			take(i, MendName(prefixed))
		}
	}
	return names
}
