package e2e

import (
	"fmt"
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
// team that the request names, which also owns the skill. "outsider" owns another team.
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

func readPermissions(t *testing.T) (ways []way) {
	files, err := filepath.Glob("testdata/permissions/*.txt")
	require.NoError(t, err)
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
				require.Subset(t, rolesIn("admin anyone"), w.roles, "%s: %q names an unknown role", file, trimmed)
			}
		}
	}
	return ways
}

// blank matches what a test fills in, such as {team} or {email=me}, with the path's segment before it.
var blank = regexp.MustCompile(`([\w-]+/)?(\{(\w+)(?:=\w+)?\})`)

// route is the way as the router knows it.
func (w way) route() string {
	path, _, _ := strings.Cut(w.address, "?")
	return w.method + " " + blank.ReplaceAllString(path, "$1:$3")
}

// isPage tells the portal, which takes a session, from what takes a token or key.
func (w way) isPage() bool {
	return !strings.HasPrefix(w.address, "/api/") && !slices.Contains([]string{"/mcp", "/metrics", "/skills/register"}, w.address)
}

// blanks gives the values of blanks. A key such as "agents/{id}" comes before the plain "{id}".
type blanks map[string]string

// key is the entry that fills a match of blank.
func (b blanks) key(match string) (string, error) {
	for _, key := range []string{match, blank.FindStringSubmatch(match)[2]} {
		if _, has := b[key]; has {
			return key, nil
		}
	}
	return "", fmt.Errorf("the test has no value for %s", match)
}

// filled is the way with a value in each blank.
func (w way) filled(t *testing.T, values blanks) way {
	t.Helper()
	fill := func(match string) string {
		key, err := values.key(match)
		require.NoError(t, err, "in %s", w)
		return blank.FindStringSubmatch(match)[1] + values[key]
	}
	w.address, w.body = blank.ReplaceAllStringFunc(w.address, fill), blank.ReplaceAllStringFunc(w.body, fill)
	return w
}
