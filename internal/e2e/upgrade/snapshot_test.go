package upgrade

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/money"
	st "skillyard/internal/servertest"
)

const (
	backupFile   = "backup.zip"
	factsFile    = "facts.json"
	documentFile = "openapi.json.gz"

	demoAdmin   = "admin@example.com"
	secretSkill = "knows_the_word"
)

// facts open a snapshot's data, and say what is in it. They are good for nothing else.
type facts struct {
	DemoPassword string `json:"demo_password"`
	DemoAgentKey string `json:"demo_agent_key"`
	BuyerKey     string `json:"buyer_key"`
	CallID       string `json:"call_id"`
	// Versions is each skill's, by its name.
	Versions map[string]string `json:"versions"`
	// Charged is what each team's export came to, by month.
	Charged map[string]map[string]string `json:"charged"`
}

// eachSnapshot runs a parallel test for each release's folder.
func eachSnapshot(t *testing.T, test func(t *testing.T, folder string)) {
	folders, err := filepath.Glob("testdata/*.*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			test(t, folder)
		})
	}
}

func versions(admin *st.Client) map[string]string {
	found := map[string]string{}
	for _, name := range admin.Get("/skills?limit=200").Want(http.StatusOK).Each("items", "name") {
		found[name] = strings.Join(admin.Get("/skills/"+name).Want(http.StatusOK).Each("versions", "version"), " ")
	}
	return found
}

func charged(t *testing.T, admin *st.Client, month string) map[string]string {
	export := admin.Get("/billing/export?format=csv&month=" + month).Want(http.StatusOK).Body
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(export, "\uFEFF"))).ReadAll()
	require.NoError(t, err)
	team, amount := slices.Index(rows[0], "team"), slices.Index(rows[0], "amount")
	sums, totals := map[string]money.Amount{}, map[string]string{}
	for _, row := range rows[1:] {
		var charge money.Amount
		require.NoError(t, charge.UnmarshalText([]byte(row[amount])))
		sums[row[team]] += charge
		totals[row[team]] = sums[row[team]].String()
	}
	return totals
}

// get reads an address outside the API's prefix.
func get(t *testing.T, c *st.Client, path string, cookies ...*http.Cookie) (status int, body []byte) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.URL+path, nil)
	require.NoError(t, err)
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
	response, err := c.HTTP.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, body
}

func readJSON(t *testing.T, path string, into any) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	var reader io.Reader = bytes.NewReader(content)
	if filepath.Ext(path) == ".gz" {
		reader, err = gzip.NewReader(reader)
		require.NoError(t, err)
	}
	require.NoError(t, json.NewDecoder(reader).Decode(into))
}
