package manifest

import (
	"fmt"
	"math/big"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxWord  = 100
	maxLine  = 2000
	maxProse = 10_000
	maxList  = 100
)

// plainNumber is bounded, so that reading one exactly is always cheap.
var plainNumber = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?([eE][-+]?\d{1,2})?$`)

// text reads any scalar as the author wrote it, trimmed.
func (v value) text(limit int) string {
	switch {
	case !v.given():
		return ""
	case v.node.kind >= listNode:
		v.refuse("must be text", "Write it on one line, in quotes.")
		return ""
	case utf8.RuneCountInString(v.node.text) > limit:
		v.refuse(fmt.Sprintf("is longer than %d characters", limit), "Shorten it.")
		return ""
	}
	return strings.TrimSpace(v.node.text)
}

// matching reads text that must have a certain form, which the fix describes.
func (v value) matching(form *regexp.Regexp, fix string) string {
	s := v.text(maxLine)
	if s != "" && !form.MatchString(s) {
		v.refuse("cannot be "+quote(s), fix)
		return ""
	}
	return s
}

// words reads a list, or one line with commas, without repeats.
func (v value) words(read func(value) string) (words []string) {
	items := v.items(maxList)
	if v.is(stringNode) {
		list := &node{kind: listNode}
		for word := range strings.SplitSeq(v.node.text, ",") {
			list.items = append(list.items, &node{kind: stringNode, text: word, file: v.node.file, line: v.node.line})
		}
		v.node = list
		items = v.items(maxList)
	}
	for _, item := range items {
		if word := read(item); word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

func (v value) word() string { return v.text(maxWord) }

// oneOf reads one of a few words, in any letter case.
func (v value) oneOf(choices ...string) string {
	s := v.word()
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, s) }); i >= 0 {
		return choices[i]
	}
	if s != "" {
		v.refuse("cannot be "+quote(s), "Use one of: "+strings.Join(choices, ", ")+".")
	}
	return ""
}

func (v value) flag() bool {
	switch s := strings.ToLower(v.word()); s {
	case "true", "yes", "on":
		return true
	case "false", "no", "off", "":
	default:
		v.refuse("cannot be "+quote(s), "Use true or false.")
	}
	return false
}

// number reads a decimal exactly, quoted or not. It is nil if missing or wrong.
func (v value) number() *big.Rat {
	if !v.given() {
		return nil
	}
	digits := strings.TrimSpace(v.node.text)
	if v.is(numberNode) {
		digits = v.node.literal
	}
	if !plainNumber.MatchString(digits) {
		v.refuse("must be a number of ordinary size", "Write digits with an optional decimal point, and no unit or commas, such as 1500 or 0.5.")
		return nil
	}
	n, _ := new(big.Rat).SetString(digits)
	return n
}

// whole reads a whole number within bounds, or gives otherwise.
func (v value) whole(least, most, otherwise int) int {
	n := v.number()
	if n == nil {
		return otherwise
	}
	if !n.IsInt() || !within(n, int64(least), int64(most)) {
		v.refuse("cannot be "+v.node.text, fmt.Sprintf("Use a whole number from %d to %d.", least, most))
		return otherwise
	}
	return int(n.Num().Int64())
}

func within(n *big.Rat, least, most int64) bool {
	return n.Cmp(big.NewRat(least, 1)) >= 0 && n.Cmp(big.NewRat(most, 1)) <= 0
}

func (v value) url() string {
	if !v.given() {
		return ""
	}
	s := v.require("https://api.example.com/run").text(maxLine)
	if s == "" {
		return ""
	}
	u, err := url.Parse(s)
	switch {
	case strings.Contains(s, "${"):
		v.refuse("holds a variable, which an address may not", `Write the address in full, and send secrets through "endpoints.headers".`)
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		v.refuse("is not a web address", "Write it in full, such as https://api.example.com/run.")
	case u.User != nil:
		v.refuse("holds a user name or password", `Send credentials through "endpoints.headers", as ${NAME}.`)
	}
	return s
}
