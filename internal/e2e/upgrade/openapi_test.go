package upgrade

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
	"skillyard/web"
	"skillyard/web/api"
)

func parse(t *testing.T, text string) (document node) {
	require.NoError(t, json.Unmarshal([]byte(text), &document))
	return document
}

func TestTheOpenAPIDocumentIsWholeAndHasLostNothing(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	status, text := get(t, s.Client, "/openapi.json")
	require.Equal(t, http.StatusOK, status)
	current := parse(t, string(text))

	var served, described []string
	for _, route := range web.New(s.Running.App, s.Setup.Server).(*echo.Echo).Routes() {
		if strings.HasPrefix(route.Path, api.Prefix+"/") && route.Method != echo.RouteNotFound {
			served = append(served, route.Method+" "+regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}"))
		}
	}
	for path := range current.at("paths") {
		for method := range current.at("paths", path) {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	require.ElementsMatch(t, served, described)

	eachSnapshot(t, func(t *testing.T, folder string) {
		var earlier node
		readJSON(t, filepath.Join(folder, documentFile), &earlier)
		require.NotEmpty(t, earlier.at("paths"))
		if lost := losses(earlier, current); len(lost) > 0 {
			t.Errorf("clients of that release would break:\n%s", strings.Join(lost, "\n"))
		}
	})
}

func TestLossesAreSeen(t *testing.T) {
	t.Parallel()
	const document = `{"paths": {"/a": {"post": {"operationId": "make",
		"parameters": [{"in": "query", "name": "sort", "schema": {"enum": ["up", "down"]}}],
		"requestBody": {"content": {"json": {"schema": {"properties": {"size": {"minimum": 1, "maximum": 9}}}}}},
		"responses": {"201": {"content": {"json": {"schema": {"$ref": "#/components/schemas/A"}}}}}}}},
		"components": {"schemas": {"A": {"required": ["id"], "properties": {"id": {"type": "string"}, "parts": {"items": {"$ref": "#/components/schemas/A"}}}}}}}`
	for _, change := range [][3]string{
		{`"/a"`, `"/b"`, "gone: POST /a"},
		{`"make"`, `"create"`, "gone: POST /a named make"},
		{`"201"`, `"200"`, "gone: POST /a 201"},
		{`"sort"`, `"order"`, "gone: POST /a query sort"},
		{`"sort"`, `"sort", "required": true`, "new: POST /a query sort is required"},
		{`, "down"`, ``, "gone: POST /a query sort enum down"},
		{`{"properties": {"size"`, `{"required": ["size"], "properties": {"size"`, "new: POST /a body json .size is required"},
		{`9`, `8`, "tighter: POST /a body json .size maximum"},
		{`"minimum": 1`, `"minimum": 2`, "tighter: POST /a body json .size minimum"},
		{`"string"`, `"integer"`, "gone: POST /a 201 json .id type string"},
		{`["id"]`, `[]`, "gone: POST /a 201 json .id is always there"},
		{`"parts"`, `"pieces"`, "gone: POST /a 201 json .parts"},
		{`"down"`, `"down", "sideways"`, ""},
		{`"size": {`, `"more": {"required": ["inner"]}, "size": {`, ""},
		{`9`, `10`, ""},
	} {
		lost := losses(parse(t, document), parse(t, strings.Replace(document, change[0], change[1], 1)))
		if change[2] == "" {
			require.Empty(t, lost, change)
		} else {
			require.Contains(t, lost, change[2])
		}
	}
}
