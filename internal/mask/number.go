package mask

import (
	"strings"
)

// A form is one way to write a number. In its pattern, 9 is any digit, A any capital, X a digit or
// an X, and _ a space or a dash.
type form struct {
	pattern string
	// valid is given the letters and digits. Nil takes any.
	valid func(string) bool
}

// forms has the longer of two alike first.
var forms = []form{
	{"9999_9999_9999_9999_999", isCard}, {"9999_9999_9999_9999", isCard}, {"9999_999999_99999", isCard}, {"9999_999999_9999", isCard},
	{"9999_9999_9999_999", isCard},

	// National ids.
	{"99999999999999999X", hasBirthDate}, {"999999_99999999_999X", hasBirthDate}, // China
	{"999_99_9999", nil},                               // United States
	{"999_999_999", luhn},                              // Canada
	{"999.999.999-99", nil},                            // Brazil
	{"999999-9999999", isKoreanResident},               // South Korea
	{"9999_9999_9999", isAadhaar}, {"AAAAA9999A", nil}, // India
	{"AA999999A", isNationalInsurance}, {"AA 99 99 99 A", isNationalInsurance}, // United Kingdom
	{"A9999999A", startsWithAny("STFGM")},    // Singapore
	{"A999999(9)", nil}, {"A999999(A)", nil}, // Hong Kong
	{"99999999A", isDNI}, // Spain

	// Phones, without a country's code.
	{"9_999_999_9999", startsWithAny("1")}, {"(999) 999_9999", nil}, {"(999)999_9999", nil}, {"999_999_9999", startsWithAny("023456789")}, {"999.999.9999", nil},
	{"99999999999", isChineseMobile}, {"999_9999_9999", startsWithAny("01")},
	{"9999999999999", func(n string) bool { return n[:2] == "86" && isChineseMobile(n[2:]) }},
	{"999_99999999", isTrunk}, {"9999_99999999", isTrunk}, {"9999_9999999", isTrunk}, {"99999_999999", isTrunk},
	{"(999)99999999", isTrunk}, {"(999) 99999999", isTrunk}, {"(9999)99999999", isTrunk}, {"(9999) 99999999", isTrunk},
}

const (
	longestForm = 23
	// Every form has fewestInForm digits within its first formHead characters.
	fewestInForm, formHead = 4, 9
	// fewestCut is the fewest digits that are hidden of a number that was cut short.
	fewestCut = 6
)

// number hides a number that begins with the word or mark from at to end.
func (s *scanner) number(at, end int) {
	if first := s.text[at]; !isDigit(first) && first != '+' && !s.hasDigitAfterCapitals(at) {
		return
	}
	if s.at(at-1) == '.' && isDigit(s.at(at-2)) { // a fraction
		return
	}
	if s.text[at] == '+' || s.text[at] == '0' && s.at(at+1) == '0' {
		if s.international(at) {
			return
		}
	}
	if word := s.text[at:end]; isCard(word) && s.endsNumber(end) {
		s.hide(at, end, Number)
		return
	}
	if countDigits(s.text[at:min(at+formHead, len(s.text))]) < fewestInForm {
		return
	}
	for _, f := range forms {
		if to := at + len(f.pattern); s.fits(at, f.pattern) && s.endsNumber(to) && (f.valid == nil || f.valid(bare(s.text[at:to]))) {
			s.hide(at, to, Number)
			return
		}
	}
	s.cutNumber(at)
}

func (s *scanner) hasDigitAfterCapitals(at int) bool {
	if s.text[at] == '(' {
		return isDigit(s.at(at + 1))
	}
	after := s.span(at, isUpper)
	return after > at && (isDigit(s.at(after)) || after == at+2 && s.at(after) == ' ' && isDigit(s.at(after+1)))
}

func (s *scanner) endsNumber(to int) bool {
	return !isWord(s.at(to)) && (s.at(to) != '.' || !isDigit(s.at(to+1)))
}

func (s *scanner) fits(at int, pattern string) bool {
	if at+len(pattern) > len(s.text) {
		return false
	}
	for i := range len(pattern) {
		c := s.text[at+i]
		var ok bool
		switch pattern[i] {
		case '9':
			ok = isDigit(c)
		case 'A':
			ok = isUpper(c)
		case 'X':
			ok = isDigit(c) || c|0x20 == 'x'
		case '_':
			ok = c == ' ' || c == '-'
		default:
			ok = c == pattern[i]
		}
		if !ok {
			return false
		}
	}
	return true
}

// international hides a phone number that begins with + or 00.
func (s *scanner) international(at int) bool {
	const fewest, most = 8, 15
	next := at + 1
	if s.text[at] == '0' {
		next++
	}
	if isWord(s.at(at-1)) || !isDigit(s.at(next)) || s.at(next) == '0' {
		return false
	}
	digits, groups, to := 0, 0, next
	for next <= to+2 && isDigit(s.at(next)) {
		end := s.span(next, isDigit)
		if digits+end-next > most || isLetter(s.at(end)) && s.at(end) != 'x' {
			break
		}
		digits, groups, to = digits+end-next, groups+1, end
		next = s.span(end, func(c byte) bool { return strings.IndexByte(" -.()", c) >= 0 })
	}
	amount := groups == 2 && strings.Contains(s.text[at:to], ".") && s.span(at+1, isDigit) > at+4
	padded := s.text[at] == '0' && groups < 3
	if amount || padded || digits < fewest && (digits < fewestCut || !s.cutAt(to)) {
		return false
	}
	s.hide(at, to, Number)
	return true
}

// cutNumber hides the start of a long number whose end is missing, since it cannot be checked.
func (s *scanner) cutNumber(at int) {
	digits, to := 0, at
	for ; to < at+longestForm && (isDigit(s.at(to)) || strings.IndexByte(" -()", s.at(to)) >= 0); to++ {
		if isDigit(s.text[to]) {
			digits++
		}
	}
	if digits >= fewestCut && s.cutAt(to) && !s.fits(at, "9999-99-") {
		s.hide(at, to, Number)
	}
}

func bare(number string) string {
	return strings.Map(func(r rune) rune {
		if isWord(byte(r)) {
			return r
		}
		return -1
	}, number)
}

func startsWithAny(characters string) func(string) bool {
	return func(n string) bool { return strings.IndexByte(characters, n[0]) >= 0 }
}
