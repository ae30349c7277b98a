package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The table of who may do what is the files in testdata/permissions. A line at the margin names an
// action and, after a colon, who besides administrators may take it. Each indented line below it is one
// way to take it: a method, an address, and perhaps a body, as JSON or as a form's fields.
//
//	Manage agents: managers
//	  POST /api/v1/teams/{team}/agents {"name": "a"}
//	  POST /teams/{team}/agents name=b

// roleGroups are the words that stand for several roles. A team's roles, and "agent", are held in the
// team that the request names, which also owns the skill. "outsider" owns another team. "nobody" leaves out even administrators.
var roleGroups = map[string]string{
	"managers":  "owner maintainer",
	"team":      "managers member",
	"overseers": "finance auditor curator",
	"people":    "team overseers outsider",
	"anyone":    "people agent stranger",
}

func rolesIn(words string) (roles []string) {
	for word := range strings.FieldsSeq(words) {
		if group, is := roleGroups[word]; is {
			roles = append(roles, rolesIn(group)...)
		} else {
			roles = append(roles, word)
		}
	}
	return roles
}

// way is one indented line of the table.
type way struct {
	area, action          string
	roles                 []string
	method, address, body string
}

func (w way) String() string { return strings.TrimSpace(w.method + " " + w.address + " " + w.body) }

func readPermissions(t *testing.T) []way { return readWays(t, "testdata/permissions/*.txt") }

func readWays(t *testing.T, pattern string) (ways []way) {
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		w := way{area: strings.TrimSuffix(filepath.Base(file), ".txt")}
		for line := range strings.Lines(string(text)) {
			switch trimmed := strings.TrimSpace(line); {
			case trimmed == "":
			case strings.HasPrefix(line, " "):
				w.method, w.address, _ = strings.Cut(trimmed, " ")
				w.address, w.body, _ = strings.Cut(w.address, " ")
				ways = append(ways, w)
			default:
				action, words, found := strings.Cut(trimmed, ":")
				require.True(t, found, "%s: %q needs a colon, or an indent", file, trimmed)
				w.action, w.roles = action, rolesIn("admin "+words)
				if strings.TrimSpace(words) == "nobody" {
					w.roles = nil
				}
				require.Subset(t, rolesIn("admin anyone"), w.roles, "%s: %q names an unknown role", file, trimmed)
			}
		}
	}
	return ways
}

// blank matches what a test fills in, such as {team} or {email=me}.
var blank = regexp.MustCompile(`\{(\w+)(?:=\w+)?\}`)

// route is the way as the router knows it.
func (w way) route() string {
	path, _, _ := strings.Cut(w.address, "?")
	return w.method + " " + blank.ReplaceAllString(path, ":$1")
}

// isPage tells the portal, which takes a session, from what takes a token or key.
func (w way) isPage() bool {
	return !strings.HasPrefix(w.address, "/api/") && !slices.Contains([]string{"/mcp", "/metrics", "/skills/register"}, w.address)
}

// keysOf names each of a way's blanks by the longest key that the text up to it ends in, so that
// "agents/{id}" comes before a plain "{id}".
func keysOf[V any](t *testing.T, w way, values map[string]V) (keys []string) {
	t.Helper()
	text := w.address + " " + w.body
	for _, at := range blank.FindAllStringIndex(text, -1) {
		longest := ""
		for key := range values {
			if strings.HasSuffix(text[:at[1]], key) && len(key) > len(longest) {
				longest = key
			}
		}
		require.NotEmpty(t, longest, "this test needs a value for %s in %s", text[at[0]:at[1]], w)
		keys = append(keys, longest)
	}
	return keys
}

// with is the way with these values in its blanks, in turn.
func (w way) with(values []string) way {
	next := func(string) (value string) {
		value, values = values[0], values[1:]
		return value
	}
	w.address = blank.ReplaceAllStringFunc(w.address, next)
	w.body = blank.ReplaceAllStringFunc(w.body, next)
	return w
}

func (w way) filled(t *testing.T, values map[string]string) way {
	t.Helper()
	var chosen []string
	for _, key := range keysOf(t, w, values) {
		chosen = append(chosen, values[key])
	}
	return w.with(chosen)
}
