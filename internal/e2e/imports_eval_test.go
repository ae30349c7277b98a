//go:build eval

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/foreign/mcptools/mcptest"
	st "skillyard/internal/servertest"
)

func TestEvalRealToolsImport(t *testing.T) {
	lines, err := os.ReadFile(filepath.Join(os.Getenv("SKILLYARD_EVAL_DATA"), "mcp-tools.jsonl"))
	require.NoError(t, err)
	var all []string
	byServer, names := map[string][]string{}, map[string]bool{}
	for line := range strings.Lines(string(lines)) {
		var tool struct{ Server, Name string }
		require.NoError(t, json.Unmarshal([]byte(line), &tool))
		all, byServer[tool.Server], names[tool.Name] = append(all, line), append(byServer[tool.Server], line), true
	}

	t.Run("from one server", func(t *testing.T) {
		_, owner := importer(t)
		made := owner.Post(importsPath, st.Object{"mcp_url": mcptest.Start(t, all...).URL}).Want(http.StatusCreated)
		require.Len(t, made.Each("items", "name"), len(names), made.At("skipped"))
		t.Logf("%d tools with %d names; skipped: %s", len(all), len(names), made.At("skipped"))
	})
	t.Run("each from its own", func(t *testing.T) {
		admin, owner := importer(t)
		for _, tools := range byServer {
			made := owner.Post(importsPath, st.Object{"mcp_url": mcptest.Start(t, tools...).URL}).Want(http.StatusCreated)
			require.Equal(t, "[]", made.At("skipped"))
			require.Empty(t, owner.Post(importsPath+"/"+made.At("id")+"/read", nil).Want(http.StatusOK).At("counts.changed"))
		}
		require.Equal(t, len(all), countRows(t, admin, "skills"))
		t.Logf("%d schemas were loosened", countRows(t, admin, "skill_import_tools WHERE notes::text LIKE '%not checked%'"))
	})
}

func TestEvalRealDocumentsImport(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(os.Getenv("SKILLYARD_EVAL_DATA"), "openapi", "*"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	_, owner := importer(t)
	for _, file := range files {
		document, err := os.ReadFile(file)
		require.NoError(t, err)
		body := st.Object{"openapi": string(document), "base_url": st.Upstream(t, st.Echo)}
		made := owner.Post(importsPath, body).Want(http.StatusCreated)
		// A webhook is listed as skipped, but is no operation that could be called.
		imported, skipped := len(made.Each("items", "name")), len(made.Each("skipped", "key"))-strings.Count(made.At("skipped"), `"key":"webhook `)
		t.Logf("%s: %d imported; skipped: %s", filepath.Base(file), imported, made.At("skipped"))
		require.GreaterOrEqual(t, 10*imported, 9*(imported+skipped))
		again := owner.Post(importsPath, body).Want(http.StatusCreated)
		require.Equal(t, "[]", again.At("items"))
		require.Empty(t, owner.Get(importsPath+"/"+again.At("id")).At("counts.changed"))
	}
}
