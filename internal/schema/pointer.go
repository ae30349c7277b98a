package schema

import (
	"net/url"
	"strconv"
	"strings"
)

var (
	tokenEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	tokenUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Child extends a JSON pointer by one property name or index.
func Child(pointer, name string) string { return pointer + "/" + tokenEscaper.Replace(name) }

// Tokens splits a JSON pointer into the names and indexes it passes through.
func Tokens(pointer string) []string {
	tokens := strings.Split(pointer, "/")[1:]
	for i, token := range tokens {
		tokens[i] = tokenUnescaper.Replace(token)
	}
	return tokens
}

// urlToken spells a name as the library does in its locations.
func urlToken(name string) string { return url.PathEscape(tokenEscaper.Replace(name)) }

// plainPointer undoes the percent-encoding of a pointer that came from a URL.
func plainPointer(encoded string) string {
	if plain, err := url.PathUnescape(encoded); err == nil {
		return plain
	}
	return encoded
}

// fragment is the pointer in one of the library's locations.
func fragment(location string) string {
	_, encoded, _ := strings.Cut(location, "#")
	return plainPointer(encoded)
}

// lookup returns the value at a pointer, or nil.
func lookup(v any, pointer string) any {
	for _, token := range Tokens(pointer) {
		switch parent := v.(type) {
		case map[string]any:
			v = parent[token]
		case *object:
			v = parent.get(token)
		case []any:
			i, err := strconv.Atoi(token)
			if err != nil || i < 0 || i >= len(parent) {
				return nil
			}
			v = parent[i]
		default:
			return nil
		}
	}
	return v
}
