package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

// shownSkill is the first team's, and in the catalogue for all.
const shownSkill = "shown"

// notIdentifiers are the ways in which one's own team may take a name that another uses too.
var notIdentifiers = []string{
	"PUT /api/v1/teams/:team/secrets/:name",
	// An owner adds anyone by their address.
	"PUT /api/v1/teams/:team/members/:email", "POST /teams/:team/members/role",
}

// Every way in the table of permissions is taken by another team, with each mix of its own values and the first
// team's. A blank that startNeighbours has no thing for fails the test.
func TestNoIdentifierFromOneTeamOpensAnythingOfAnothers(t *testing.T) {
	n := startNeighbours(t)
	ways := slices.Concat(readPermissions(t), readWays(t, "testdata/identifiers.txt"), filtersOfTheAPI(t, n.Server))
	for _, c := range n.others {
		c.take(t, way{method: http.MethodGet, address: "/"})
		c.Get("/me").Want(http.StatusOK)
	}
	// One route takes any id as the place up to which one's own inbox is read.
	n.others["owner"].Post("/notifications/read", nil)

	n.Running.StopJobs()
	before := n.stored(t)
	for _, w := range ways {
		for _, mix := range n.mixes(t, w) {
			for who, c := range n.others {
				if who == "owner" || who == "agent" && !w.isPage() || w.address == "/mcp" {
					tryMix(t, who, c, w, mix)
				}
			}
		}
		if w.method != http.MethodGet {
			after := n.stored(t)
			for table := range after {
				assert.True(t, before[table] == after[table], "%s changed the table %s", w, table)
			}
			before = after
		}
	}

	t.Run("a call that borrows their trace id sees only itself", func(t *testing.T) {
		trace, owner := n.choices["{trace_id}"][0].value, n.others["owner"]
		call := owner.Invoke("ours", st.Object{}, "Traceparent", "00-"+trace+"-0123456789abcdef-01").Want(http.StatusOK).At("metadata.call_id")
		require.Equal(t, []string{call}, owner.Get("/calls?trace_id="+trace).Each("items", "metadata.call_id"))
		for _, address := range []string{"/calls/" + call, "/api/v1/calls/" + call, "/calls?trace_id=" + trace} {
			reply := owner.take(t, way{method: http.MethodGet, address: address})
			require.Equal(t, http.StatusOK, reply.Status)
			require.NotContains(t, reply.Body, n.choices["{call}"][0].value)
			require.NotContains(t, reply.Body, private)
		}
	})
	t.Run("each id does open its thing to the rightful", func(t *testing.T) { n.proveReal(t, ways) })
}

// tryMix wants nothing private shown, and the very answer that is given for things that do not exist.
func tryMix(t *testing.T, who string, c *caller, w way, mix []choice) {
	values, twins := valuesOf(mix)
	asked, both := w.with(values), slices.Concat(values, twins)
	answer := answerTo(t, c, asked, both)
	if at := strings.Index(strings.ToLower(answer), private); at >= 0 {
		t.Errorf("%s shows the other team's %s this: %.160q", asked, who, answer[max(0, at-80):])
	}
	if !slices.Equal(values, twins) {
		assert.Empty(t, difference(answer, answerTo(t, c, w.with(twins), both)), "%s as the other team's %s", asked, who)
	}
}

func valuesOf(mix []choice) (values, twins []string) {
	for _, c := range mix {
		values, twins = append(values, c.value), append(twins, c.value)
		if c.foreign() {
			twins[len(twins)-1] = c.twin
		}
	}
	return values, twins
}

// madeAfresh matches the tokens of forms, and the ids of requests, calls and traces.
var madeAfresh = regexp.MustCompile(`\b([A-Z2-7]{26}|[0-9a-f]{32}|[0-9a-f]{8}-[0-9a-f-]{27})\b`)

// answerTo is all that comes back, but for what the request itself said.
func answerTo(t *testing.T, c *caller, w way, sent []string) string {
	reply := c.take(t, w)
	assert.Less(t, reply.Status, http.StatusInternalServerError, "%s: %.500s", w, reply.Body)
	answer := fmt.Sprintln(reply.Status, reply.Header["Location"], reply.Header["Set-Cookie"], reply.Header["Content-Disposition"], reply.Body)
	answer = strings.ReplaceAll(answer, "%40", "@")
	for _, value := range slices.SortedFunc(slices.Values(sent), func(a, b string) int { return len(b) - len(a) }) {
		answer = strings.ReplaceAll(answer, value, "…")
	}
	return answer
}

func difference(a, b string) string {
	if a != b {
		a, b = madeAfresh.ReplaceAllString(a, "…"), madeAfresh.ReplaceAllString(b, "…")
	}
	if a == b {
		return ""
	}
	i := 0
	for i < min(len(a), len(b)) && a[i] == b[i] {
		i++
	}
	from := max(0, i-60)
	return fmt.Sprintf("%.200q, but for what does not exist, %.200q", a[from:], b[from:])
}

// mixes is every way to fill the blanks that uses something of the first team's, or only reads.
func (n *neighbours) mixes(t *testing.T, w way) [][]choice {
	keys := keysOf(t, w, n.choices)
	return slices.DeleteFunc(n.everyMix(keys), func(mix []choice) bool {
		if w.method == http.MethodGet {
			return false
		}
		// Anyone may subscribe to the shown skill, so it is here only as the place of an id.
		bare := slices.Contains(mix, choice{shownSkill, shownSkill}) && !strings.Contains(w.address, "{id}")
		return bare || !slices.ContainsFunc(mix, choice.foreign) || slices.Contains(notIdentifiers, w.route()) && !mix[0].foreign()
	})
}

func (n *neighbours) everyMix(keys []string) (mixes [][]choice) {
	if len(keys) == 0 {
		return [][]choice{nil}
	}
	for _, rest := range n.everyMix(keys[1:]) {
		for _, c := range n.choices[keys[0]] {
			mixes = append(mixes, append([]choice{c}, rest...))
		}
	}
	return mixes
}

// filtersOfTheAPI is a way for each query parameter that names something.
func filtersOfTheAPI(t *testing.T, server *st.Server) (ways []way) {
	naming := map[string]string{
		"team": "{team}", "provider_team": "{team}", "skill": "{name}", "agent": "{agent}", "caller": "agent:{agent}",
		"who": "agent:{agent}", "subscription": "{subscription}", "trace_id": "{trace_id}",
	}
	var document struct {
		Paths map[string]struct {
			Get struct{ Parameters []struct{ Name, In string } }
		}
	}
	reply := (&caller{Client: server.Client}).take(t, way{method: http.MethodGet, address: "/openapi.json"})
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &document))
	for _, path := range slices.Sorted(maps.Keys(document.Paths)) {
		for _, p := range document.Paths[path].Get.Parameters {
			value, names := naming[p.Name]
			if p.In == "query" && names {
				ways = append(ways, way{method: http.MethodGet, address: path + "?" + p.Name + "=" + value})
			}
			require.False(t, p.In == "query" && !names && strings.HasSuffix(p.Name, "id"), "this test needs a value for %s of %s", p.Name, path)
		}
	}
	require.NotEmpty(t, ways)
	return ways
}

// stored is a digest of each table, but for the audit log, which gains the refusals.
func (n *neighbours) stored(t *testing.T) (digests map[string]string) {
	require.NoError(t, n.Running.App.DB.Pool.QueryRow(t.Context(), `
		SELECT json_object_agg(tablename, query_to_xml(format(
			$$SELECT md5(string_agg(r, '' ORDER BY r)) FROM (SELECT (to_jsonb(t) - 'last_used_at')::text AS r FROM %I t) rows$$, tablename), true, true, '')::text)
		FROM pg_tables WHERE schemaname = current_schema() AND tablename !~ '^audit'`).Scan(&digests))
	return digests
}

// proveReal keeps the test from passing on ids that name nothing. It changes the things, so it comes last.
func (n *neighbours) proveReal(t *testing.T, ways []way) {
	unproven := map[choice]string{}
	for key, choices := range n.choices {
		for _, c := range choices {
			if c.foreign() && c.twin != c.value && strings.HasSuffix(key, "id}") {
				unproven[c] = key
			}
		}
	}
	for _, method := range []string{http.MethodGet, http.MethodPatch, http.MethodPut, http.MethodPost, http.MethodDelete} {
		for _, w := range slices.Backward(ways) {
			if w.method != method || w.isPage() {
				continue
			}
			for _, mix := range n.everyMix(keysOf(t, w, n.choices)) {
				for i, c := range mix {
					for _, rightful := range n.rightful {
						if _, open := unproven[c]; open {
							values, _ := valuesOf(mix)
							twins := slices.Replace(slices.Clone(values), i, i+1, c.twin)
							both := slices.Concat(values, twins)
							if difference(answerTo(t, rightful, w.with(twins), both), answerTo(t, rightful, w.with(values), both)) != "" {
								delete(unproven, c)
							}
						}
					}
				}
			}
		}
	}
	require.Empty(t, unproven)
}
