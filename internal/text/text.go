// Package text checks and shortens the free text that people and skills supply.
package text

import (
	"strings"
	"unicode/utf8"

	"skillyard/internal/fault"
)

// Optional trims a field and refuses what cannot be stored or is longer than limit characters.
func Optional(field, value string, limit int) (string, error) {
	value = strings.TrimSpace(value)
	label := strings.ReplaceAll(field, "_", " ")
	switch {
	case !utf8.ValidString(value):
		return "", fault.Field(field, "The %s is not valid UTF-8.", label)
	case strings.ContainsRune(value, 0):
		return "", fault.Field(field, "The %s holds a NUL byte.", label)
	case utf8.RuneCountInString(value) > limit:
		return "", fault.Field(field, "The %s is longer than %d characters.", label, limit)
	}
	return value, nil
}

// Required is Optional for a field that may not be empty.
func Required(field, value string, limit int) (string, error) {
	value, err := Optional(field, value, limit)
	if err == nil && value == "" {
		return "", fault.Field(field, "The %s is missing.", strings.ReplaceAll(field, "_", " "))
	}
	return value, err
}

// Clip makes text that we cannot refuse, such as a skill's error, storable and at most limit characters.
func Clip(value string, limit int) string {
	count := 0
	for i := range value {
		if count == limit {
			value = value[:i] + "…"
			break
		}
		count++
	}
	return strings.ReplaceAll(strings.ToValidUTF8(value, "\uFFFD"), "\x00", "\uFFFD")
}

// OneLine joins the lines of text that is set into a line of ours, where it could otherwise forge the next.
func OneLine(value string) string { return strings.Join(strings.Fields(value), " ") }

var plainJSON = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// PlainJSON is the same JSON for a person to read, with <, > and & as themselves, which Go's encoder escapes.
func PlainJSON(written string) string { return plainJSON.Replace(written) }
