package text

import (
	"regexp"
	"strings"
)

// minMaskedDigits is the length of the shortest phone number. Card and identity numbers are longer.
const minMaskedDigits = 9

var (
	mailAddress = regexp.MustCompile(`[\pL\pN._%+-]+@[\pL\pN-]+(?:\.[\pL\pN-]+)+`)
	longNumber  = regexp.MustCompile(`\+?\d(?:[ ()-]{0,2}\d){8,}[Xx]?`)
	secretField = regexp.MustCompile(`(?i)("[^"]*(?:passw|secret|token|api_?key|authorization)[^"]*"\s*:\s*")(?:[^"\\]|\\.)*`)
	secretClues = []string{"passw", "secret", "token", "key", "authorization"}
)

// Mask hides mail addresses, long numbers, and JSON fields named like secrets. Most text has none,
// and is passed over without a regular expression.
func Mask(s string) string {
	lower := strings.ToLower(s)
	for _, clue := range secretClues {
		if strings.Contains(lower, clue) {
			s = secretField.ReplaceAllString(s, "${1}[hidden]")
			break
		}
	}
	if strings.Contains(s, "@") {
		s = mailAddress.ReplaceAllString(s, "[address]")
	}
	if mayHoldLongNumber(s) {
		s = longNumber.ReplaceAllString(s, "[number]")
	}
	return s
}

func mayHoldLongNumber(s string) bool {
	digits := 0
	for i := range len(s) {
		if s[i] >= '0' && s[i] <= '9' {
			if digits++; digits == minMaskedDigits {
				return true
			}
		} else if !strings.Contains(" ()-", s[i:i+1]) {
			digits = 0
		}
	}
	return false
}
