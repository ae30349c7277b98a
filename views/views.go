// Package views draws the portal's pages. A view takes data and returns HTML; it reads and decides nothing.
package views

import (
	"fmt"
	"net/url"

	"skillyard/views/ui"
)

// TeamURL is the path of a team's home.
func TeamURL(slug string) string { return "/teams/" + url.PathEscape(slug) }

// SkillURL is the path of a skill's page.
func SkillURL(name string) string { return "/skills/" + url.PathEscape(name) }

// withQuery adds the name and value pairs that have a value.
func withQuery(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// orAny puts the choice of no filter first.
func orAny(label string, options []ui.Option) []ui.Option {
	return append([]ui.Option{{Label: label}}, options...)
}

// rowID makes an element id for one row of a list.
func rowID(kind string, row any) string { return fmt.Sprint(kind, "-", row) }
