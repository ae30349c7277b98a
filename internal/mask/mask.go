// Package mask hides personal data and secrets in text that is to be stored. The text may be prose,
// a log or JSON, escaped to any depth, and may have been cut short.
package mask

import "strings"

// What stands in for hidden text.
const (
	Address = "[address]"
	Number  = "[number]"
	Hidden  = "[hidden]"
)

// Text hides mail addresses, phone, card and national id numbers, and secrets. It takes one pass,
// and allocates nothing for plain text that has none.
func Text(source string) string {
	s := scanner{source: source}
	s.text, s.offsets = plain(source)
	for at := 0; at < len(s.text); {
		at = max(s.visit(at), at+1)
	}
	if s.done == 0 {
		return source
	}
	return string(append(s.out, source[s.offset(s.done):]...))
}

// scanner reads text, which has one byte for each character of source.
type scanner struct {
	source, text string
	offsets      []int32
	// out is the masked source as far as text[done].
	out  []byte
	done int
}

// visit hides whatever begins or is signalled at a place, and returns where to go on.
func (s *scanner) visit(at int) int {
	switch c := s.text[at]; {
	case isWord(c):
		end := s.span(at, isWord)
		if !s.secretByShape(at, end) && isUUID(s.text[at:]) {
			return at + uuidLength
		}
		if s.done <= at {
			s.number(at, end)
		}
		return max(end, s.done)
	case c == '+' || c == '(':
		s.number(at, at+1)
	case c == '@':
		s.address(at)
	case c == ':' || c == '=':
		s.namedValue(at)
	case c == '-':
		s.privateKey(at)
	}
	return s.done
}

func (s *scanner) hide(from, to int, label string) {
	s.out = append(append(s.out, s.source[s.offset(s.done):s.offset(max(from, s.done))]...), label...)
	s.done = to
}

func (s *scanner) offset(at int) int {
	if s.offsets == nil {
		return at
	}
	return int(s.offsets[at])
}

// at is 0 outside the text.
func (s *scanner) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

// span is the end of the run of characters that begins at from.
func (s *scanner) span(from int, in func(byte) bool) int {
	for from < len(s.text) && in(s.text[from]) {
		from++
	}
	return from
}

// spanBack is the start of the run of characters that ends at to, among those not yet hidden.
func (s *scanner) spanBack(to int, in func(byte) bool) int {
	for to > s.done && in(s.text[to-1]) {
		to--
	}
	return to
}

// cutAt reports whether the text was cut short here.
func (s *scanner) cutAt(i int) bool {
	return s.at(i) == ellipsis || strings.HasPrefix(s.text[i:], "...")
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == otherLetter }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) }
func isHan(c byte) bool    { return c == han || c == hanSecret }
func isSpace(c byte) bool  { return c == ' ' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }

const uuidLength = 36

func isUUID(text string) bool {
	return len(text) >= uuidLength && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' &&
		strings.Count(text[:uuidLength], "-") == 4 && strings.Trim(text[:uuidLength], "0123456789abcdefABCDEF-") == ""
}
