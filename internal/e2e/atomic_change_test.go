package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func TestPromise6AChangeItsAuditEntryAndItsNotificationsCommitTogether(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	admin.Team("buyer")
	admin.Member("maker", "owner")
	admin.Member("buyer", "owner")
	admin.Publish("maker", st.HTTPSpec("echo", "http://example.com", ""), "").Want(http.StatusCreated)
	database := admin.Running.App.DB.Read(t.Context())
	count := func(table string) (n int64) {
		require.NoError(t, database.Table(table).Count(&n).Error)
		return n
	}

	for _, change := range []struct {
		table, path string
		body        any
	}{
		{"subscriptions", "/teams/buyer/subscriptions", st.Object{"skill": "echo"}},
		{"ledger_entries", "/teams/buyer/grants", st.Object{"amount": "5", "memo": "test"}},
		{"skill_versions", "/teams/maker/skills", st.Form{"spec": st.Spec("echo", "1.0.1", "endpoints: {http: 'http://example.com'}")}},
	} {
		tables := []string{change.table, "audit_entries", "notifications"}
		counts := func() []int64 { return []int64{count(tables[0]), count(tables[1]), count(tables[2])} }
		before := counts()
		// Each write in turn fails at the commit, after all three have been made.
		for _, failing := range tables {
			require.NoError(t, database.Exec("CREATE CONSTRAINT TRIGGER planted AFTER INSERT ON "+failing+
				" INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse_change()").Error)
			admin.Post(change.path, change.body).WantError(http.StatusInternalServerError, "INTERNAL_ERROR")
			require.Equal(t, before, counts(), "%s with %s failing", change.path, failing)
			require.NoError(t, database.Exec("DROP TRIGGER planted ON "+failing).Error)
		}
		admin.Post(change.path, change.body).Want(http.StatusCreated)
		require.Equal(t, []int64{before[0] + 1, before[1] + 1, before[2] + 1}, counts())
	}
	require.Equal(t, []string{"skill.publish", "skill.publish"}, admin.Get("/audit?action=skill.").Each("items", "action"))
	require.ErrorContains(t, database.Exec("DELETE FROM audit_entries").Error, "never change")
}
