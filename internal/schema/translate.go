package schema

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// ECMAScript's white space, and everything else, as the insides of a character class.
const (
	spaces    = "\\t-\\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
	nonSpaces = "\\x00-\\x08\\x0e-\\x1f!-\u009f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e" +
		"\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
)

// patternToken matches one escape, one of the two empty classes, or one character.
var patternToken = regexp.MustCompile(`(?s)\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}` +
	`|\\u[[:xdigit:]]{4}|\\u\{[[:xdigit:]]{1,6}\}|\\c[A-Za-z]|\\[pP]\{[\w=]+\}|\\.|.`)

// translate rewrites an ECMAScript pattern so that both of our engines give it its ECMAScript meaning.
func translate(written string) string {
	var out strings.Builder
	tokens := patternToken.FindAllString(written, -1)
	inClass := false
	for i := 0; i < len(tokens); i++ {
		token := tokens[i]
		ahead := strings.Join(tokens[i:min(i+3, len(tokens))], "")
		switch {
		case len(token) > 1 && token[0] == '\\':
			token = translateEscape(token, inClass)
		case inClass && token == "[":
			token = `\[`
		case inClass:
			inClass = token != "]"
		case ahead == "[^]":
			token, i = "[\\x00-\U0010ffff]", i+2
		case strings.HasPrefix(ahead, "[]"):
			token, i = "[^\\x00-\U0010ffff]", i+1
		case token == "[":
			inClass = true
		case token == ".":
			token = "[^\\n\\r\u2028\u2029]"
		}
		out.WriteString(token)
	}
	return out.String()
}

func translateEscape(escape string, inClass bool) string {
	letter, argument := escape[1], strings.Trim(escape[2:], "{}")
	class := func(inside string) string {
		if inClass {
			return inside
		}
		return "[" + inside + "]"
	}
	switch {
	case letter == 's':
		return class(spaces)
	case letter == 'S':
		return class(nonSpaces)
	case letter == 'b' && inClass:
		return `\x08`
	case argument == "":
		return escape
	case letter == 'c':
		return literal(rune(argument[0] % 32))
	case letter == 'u':
		if high, low, pair := strings.Cut(argument, `\u`); pair {
			return literal(utf16.DecodeRune(hexRune(high), hexRune(low)))
		}
		return literal(hexRune(argument))
	case letter == 'p' || letter == 'P':
		name := argument[strings.Index(argument, "=")+1:]
		if short, ok := unicode.CategoryAliases[name]; ok {
			name = short
		}
		return escape[:2] + "{" + name + "}"
	}
	return escape
}

func hexRune(digits string) rune {
	n, _ := strconv.ParseInt(digits, 16, 32) // patternToken let only hex digits through
	return rune(n)
}

func literal(r rune) string {
	switch {
	case r < 0x80:
		return `\x` + strconv.FormatInt(int64(r)+0x100, 16)[1:]
	case r >= 0xd800 && r < 0xdc00:
		return "\ud7ff" // Half a surrogate pair is no character; it only ever ends a range.
	case r >= 0xdc00 && r < 0xe000:
		return "\ue000"
	}
	return string(r)
}
