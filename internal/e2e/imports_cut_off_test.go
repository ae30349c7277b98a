package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/foreign/mcptools/mcptest"
	st "skillyard/internal/servertest"
)

func TestAnImportThatIsCutOffBetweenCommitsIsRunAgain(t *testing.T) {
	t.Parallel()
	const count = 55
	admin, owner := importer(t)
	tx := admin.Running.App.DB.Read(t.Context())
	require.NoError(t, tx.Exec(`CREATE FUNCTION cut() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END $$`).Error)
	require.NoError(t, tx.Exec(`CREATE TRIGGER cut AFTER INSERT ON skills FOR EACH ROW WHEN (NEW.name = 'tool_53') EXECUTE FUNCTION cut()`).Error)
	body := st.Object{"mcp_url": mcptest.Start(t, mcptest.Numbered(count)...).URL}
	require.GreaterOrEqual(t, owner.Post(importsPath, body).Status, http.StatusInternalServerError)
	stored := countRows(t, admin, "skills")
	require.True(t, stored > 0 && stored < count, "%d skills were stored", stored)
	require.Equal(t, fmt.Sprint(stored), owner.Get(importsPath).At("items.0.done"))

	require.NoError(t, tx.Exec(`CREATE OR REPLACE FUNCTION cut() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$`).Error)
	again := owner.Post(importsPath, body).Want(http.StatusCreated)
	require.JSONEq(t, fmt.Sprintf(`{"imported": %d}`, count), owner.Get(importsPath+"/"+again.At("id")).At("counts"))
	for _, rows := range []string{"skills", "skills WHERE name ~ '^tool_[0-9]+$'", "skill_versions", "audit_entries WHERE action = 'skill.publish'"} {
		require.Equal(t, count, countRows(t, admin, rows), rows)
	}
	require.Equal(t, "true", admin.Get("/audit/verify").At("ok"))
}
