package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWordLength drops runs of letters that nobody would type, such as encoded data in an example.
const maxWordLength = 64

// words splits text into at most limit lower-case words. An identifier gives its parts and itself.
// Scripts written without spaces give each pair of neighbouring characters.
func words(text string, limit int) []string {
	var out []string
	runes := []rune(fold(text))
	for start, end := 0, 0; start < len(runes) && len(out) < limit; start = end {
		kind := classify(runes[start])
		for end < len(runes) && classify(runes[end]) == kind {
			end++
		}
		switch run := runes[start:end]; {
		case kind == unspaced:
			out = appendPairs(out, run[:min(len(run), limit+1)])
		case kind == spaced && len(run) <= maxWordLength:
			out = appendIdentifier(out, run)
		}
	}
	return out[:min(len(out), limit)]
}

// fold removes accents and turns variant forms, such as full-width letters, into plain ones.
func fold(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= '\u0300' && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFKD.String(text)))
}

type runeKind int

const (
	separator runeKind = iota
	spaced
	unspaced
)

func classify(r rune) runeKind {
	switch {
	case r >= utf8.RuneSelf && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)):
		return unspaced
	case unicode.IsLetter(r), unicode.IsDigit(r), r >= utf8.RuneSelf && unicode.IsMark(r):
		return spaced
	}
	return separator
}

func appendPairs(out []string, run []rune) []string {
	if len(run) == 1 {
		return append(out, string(run))
	}
	for i := 1; i < len(run); i++ {
		out = append(out, string(run[i-1:i+1]))
	}
	return out
}

// pairCharacters returns the two characters of a word made by appendPairs, and nil for any other word.
func pairCharacters(w string) []string {
	first, size := utf8.DecodeRuneInString(w)
	if size == len(w) || classify(first) != unspaced {
		return nil
	}
	return []string{w[:size], w[size:]}
}

// appendIdentifier turns "parseHTTPDate" into parse, http, date and parsehttpdate.
func appendIdentifier(out []string, run []rune) []string {
	start := 0
	for i := 1; i < len(run); i++ {
		if startsPart(run, i) {
			out = append(out, strings.ToLower(string(run[start:i])))
			start = i
		}
	}
	if start > 0 {
		out = append(out, strings.ToLower(string(run[start:])))
	}
	return append(out, strings.ToLower(string(run)))
}

func startsPart(run []rune, i int) bool {
	if unicode.IsDigit(run[i]) != unicode.IsDigit(run[i-1]) {
		return true
	}
	// Two lower-case letters must follow an acronym, or "URLs" would become "UR" and "Ls".
	endsAcronym := i+2 < len(run) && unicode.IsLower(run[i+1]) && unicode.IsLower(run[i+2])
	return unicode.IsUpper(run[i]) && (unicode.IsLower(run[i-1]) || endsAcronym)
}

func stem(w string) string {
	env := snowballstem.NewEnv(w)
	english.Stem(env)
	return env.Current()
}

// nameKey is the same for all spellings of a name that differ only in case, spaces and marks.
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if classify(r) == separator {
			return -1
		}
		return unicode.ToLower(r)
	}, fold(name))
}
