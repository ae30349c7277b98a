package mask

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The bytes that stand for characters outside ASCII.
const (
	otherLetter = utf8.RuneSelf + iota
	// han is a letter of a script that puts no space between its words and a number or an address.
	han
	// hanSecret is 密, which begins the Chinese for "password" and "key".
	hanSecret
	ellipsis
	otherMark
)

// plain gives one byte for each character, with backslash and percent escapes undone and full-width forms
// folded, and where each begins in source. The offsets are nil if source is plain already.
func plain(source string) (text string, offsets []int32) {
	first := 0
	for first < len(source) && source[first] < utf8.RuneSelf && source[first] != '\\' && source[first] != '%' {
		first++
	}
	if first == len(source) {
		return source, nil
	}
	folded, offsets := make([]byte, 0, len(source)), make([]int32, 0, len(source)+1)
	for at := 0; at < len(source); {
		r, size := nextCharacter(source[at:])
		folded, offsets = append(folded, fold(r)), append(offsets, int32(at))
		at += size
	}
	return string(folded), append(offsets, int32(len(source)))
}

func nextCharacter(s string) (r rune, size int) {
	if s[0] == '%' && len(s) >= 3 {
		// Only marks, since nothing else needs the escape and "50%41" is no letter.
		if n, err := strconv.ParseUint(s[1:3], 16, 7); err == nil && !isWord(byte(n)) && !isQuote(byte(n)) {
			return rune(n), 3
		}
	}
	if s[0] != '\\' {
		return utf8.DecodeRuneInString(s)
	}
	// JSON inside JSON doubles the backslashes.
	rest := strings.TrimLeft(s, `\`)
	size = len(s) - len(rest)
	switch {
	case rest == "":
	case rest[0] == 'u' && len(rest) >= 5:
		if n, err := strconv.ParseUint(rest[1:5], 16, 16); err == nil {
			return rune(n), size + 5
		}
	case strings.IndexByte("nrtbf", rest[0]) >= 0:
		return '\n', size + 1
	case isQuote(rest[0]) || rest[0] == '/':
		return rune(rest[0]), size + 1
	}
	return '\\', size
}

func fold(r rune) byte {
	switch {
	case r < utf8.RuneSelf:
		return byte(r)
	case r >= '！' && r <= '～':
		return byte(r - '！' + '!')
	case r == '密':
		return hanSecret
	case r >= 0x2E80 && unicode.IsLetter(r):
		return han
	case r == '…':
		return ellipsis
	case r >= '‐' && r <= '–':
		return '-'
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return otherLetter
	}
	return otherMark
}
