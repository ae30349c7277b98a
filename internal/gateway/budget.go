package gateway

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"skillyard/internal/schema"
	"skillyard/internal/text"
)

// Budget is the most of a result that an agent wants: Chars of JSON in all, and Items in any one
// list. Zero is no limit.
type Budget struct{ Chars, Items int }

const (
	// Texts and lists shrink together: a list keeps one item for this many characters that a text keeps.
	charsPerItem = 20
	// A text keeps at least this much before fields are dropped, so that ids and dates stay whole.
	shortestText = 40
	cutsNamed    = 5
)

// fit returns valid JSON within the budget, and says what was cut. That is "" if nothing was.
func (b Budget) fit(data json.RawMessage) (json.RawMessage, string) {
	if data == nil || b.Items == 0 && (b.Chars == 0 || utf8.RuneCount(data) <= b.Chars) {
		return data, ""
	}
	value, err := schema.Decode(data)
	if err != nil {
		return data, ""
	}
	all := len(data)
	items := all
	if b.Items > 0 {
		items = b.Items
	}
	try := func(s shears) (json.RawMessage, *shears) { return encode(s.cut(value, "")), &s }
	fits := func(s shears) bool {
		cut, _ := try(s)
		return b.Chars == 0 || utf8.RuneCount(cut) <= b.Chars
	}

	// Each way of cutting is gentler as n grows, and is tried only if the one before cannot fit.
	for _, way := range []struct {
		most int
		at   func(n int) shears
	}{
		{0, func(int) shears { return shears{chars: all, items: items, fields: all} }},
		{b.Chars * charsPerItem, func(n int) shears {
			return shears{chars: max(n, shortestText), items: min(items, max(n/charsPerItem, 1)), fields: all}
		}},
		{b.Chars, func(n int) shears { return shears{chars: min(n, shortestText), items: min(n, 1), fields: n} }},
	} {
		if n := sort.Search(way.most+1, func(n int) bool { return !fits(way.at(n)) }); n > 0 {
			cut, used := try(way.at(n - 1))
			if used.count == 0 && b.Chars > 0 && utf8.RuneCount(data) > b.Chars {
				return cut, "only its spacing"
			}
			return cut, used.report()
		}
	}
	return json.RawMessage("{}"), "all of it"
}

// shears cuts every text, list and object to a size, and notes the first few cuts.
type shears struct {
	chars, items, fields int
	notes                []string
	count                int
}

func (s *shears) cut(value any, path string) any {
	switch v := value.(type) {
	case string:
		if length := utf8.RuneCountInString(v); length > s.chars+1 {
			s.note(path, s.chars, length, "characters")
			return text.Clip(v, s.chars)
		}
	case []any:
		kept := make([]any, min(len(v), s.items))
		s.note(path, len(kept), len(v), "items")
		for i := range kept {
			kept[i] = s.cut(v[i], path+"/"+strconv.Itoa(i))
		}
		return kept
	case map[string]any:
		names := slices.Sorted(maps.Keys(v))[:min(len(v), s.fields)]
		s.note(path, len(names), len(v), "fields")
		kept := make(map[string]any, len(names))
		for _, name := range names {
			kept[name] = s.cut(v[name], schema.Child(path, name))
		}
		return kept
	}
	return value
}

func (s *shears) note(path string, kept, of int, what string) {
	if kept == of {
		return
	}
	if s.count++; s.count <= cutsNamed {
		s.notes = append(s.notes, fmt.Sprintf("/%s has %d of its %d %s", text.Clip(strings.TrimPrefix(path, "/"), 80), kept, of, what))
	}
}

func (s *shears) report() string {
	if s.count > cutsNamed {
		return fmt.Sprintf("%s; and %d more cuts", strings.Join(s.notes, "; "), s.count-cutsNamed)
	}
	return strings.Join(s.notes, "; ")
}
