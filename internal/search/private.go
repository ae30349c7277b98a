package search

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillyard/internal/mask"
)

const (
	// maxTaskWords is how much of one task is read.
	maxTaskWords = 100
	// maxPlainWord is the longest run of letters that is taken for a word, not a key.
	maxPlainWord = 24
	// maxCoded is the longest run with a digit in it that is kept, as "mp3" and "401k" are.
	maxCoded = 4
)

var (
	asciiRun = regexp.MustCompile(`[[:graph:]]+`)
	// longNumber is stricter than masking, since no number is worth learning.
	longNumber = regexp.MustCompile(`\+?\d(?:[ ()-]{0,2}\d){8,}[Xx]?`)
	maskMarks  = strings.NewReplacer(mask.Address, " ", mask.Number, " ", mask.Hidden, " ")
)

// impersonal removes what may point to a person or open a door: mail and web addresses, numbers, ids and keys.
func impersonal(task string) string {
	return asciiRun.ReplaceAllStringFunc(longNumber.ReplaceAllString(maskMarks.Replace(mask.Text(fold(task))), " "), func(run string) string {
		coded := strings.ContainsFunc(run, unicode.IsDigit) && len(strings.TrimFunc(run, unicode.IsPunct)) > maxCoded
		long := slices.ContainsFunc(strings.FieldsFunc(run, isSeparator), func(w string) bool { return len(w) > maxPlainWord })
		if coded || long || strings.ContainsAny(run, "@=\\") || strings.Contains(run, "://") || strings.HasPrefix(run, "www.") {
			return " "
		}
		return run
	})
}

func isSeparator(r rune) bool { return classify(r) == separator }

func saysSomething(w string) bool { return !stopWords[w] && strings.ContainsFunc(w, unicode.IsLetter) }

// TermsOf is what search learns from a task: its distinct stems, in no order, with nothing personal.
func TermsOf(task string) Terms {
	terms := Terms{}
	for term := range SpellingsOf(task) {
		terms[term] = 1
	}
	return terms
}

// The most that is kept of a search that found nothing.
const (
	maxTopicWords      = 6
	maxTopicWordLength = 24
)

// Topic is a search in a few keywords. Key is the same for any order or inflection of them.
type Topic struct{ Key, Words string }

// TopicOf returns the zero Topic for a search that has no keywords.
func TopicOf(query string) Topic {
	var kept, stems []string
	for _, w := range strings.FieldsFunc(strings.ToLower(impersonal(query)), isSeparator) {
		if term := stem(w); len(kept) < maxTopicWords && saysSomething(w) && utf8.RuneCountInString(w) <= maxTopicWordLength && !slices.Contains(stems, term) {
			kept, stems = append(kept, w), append(stems, term)
		}
	}
	slices.Sort(stems)
	return Topic{Key: strings.Join(stems, " "), Words: strings.Join(kept, " ")}
}
