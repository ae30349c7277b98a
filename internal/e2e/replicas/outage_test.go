package replicas

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/ledger"
	st "skillyard/internal/servertest"
)

var outages = map[string]func(*dbtest.Relay) (resume func()){"refuses": (*dbtest.Relay).Refuse, "hangs": (*dbtest.Relay).Hang}

// startBehindRelay starts two replicas, and reaches the second's database through a relay.
func startBehindRelay(t *testing.T) (connected, relayed *st.Server, relay *dbtest.Relay) {
	connected = st.Start(t)
	relay = dbtest.NewRelay(t, connected.Setup.DatabaseURL)
	return connected, st.Start(t, func(s *st.Setup) { s.DatabaseURL = relay.URL }), relay
}

func TestWhileTheDatabaseIsAwayAllIsUnavailableAndThenCatchesUp(t *testing.T) {
	t.Parallel()
	for name, begin := range outages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			admin, cutOff, relay := startBehindRelay(t)
			agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1").On(cutOff.Client)
			made := admin.Post("/teams/buyer/agents", st.Object{"name": "leaked"})
			leaked := cutOff.As(made.At("key"))
			leaked.Invoke("echo", nil).Want(http.StatusOK)
			require.Empty(t, cutOff.Get("/skills?q=newcomer").At("items.0.name"))

			resume := begin(relay)
			defer resume()
			// These are answered while the outage lasts. Reading calls has no time limit of its own.
			cutOff.Get("/calls").WantError(http.StatusServiceUnavailable, "UNAVAILABLE")
			require.Equal(t, "1", agent.Invoke("echo", nil).WantError(http.StatusServiceUnavailable, "UNAVAILABLE").Header.Get("Retry-After"))
			require.Contains(t, callTool(agent, "echo", "{}", "").Body, "UNAVAILABLE")
			page := openPage(cutOff.Client, "/skills", "Cookie", "skillyard_session=any")
			require.Equal(t, http.StatusServiceUnavailable, page.Status)
			require.Contains(t, page.Body, "<h1>Not available right now</h1>")
			require.Contains(t, page.Body, "The database is not answering")
			require.Equal(t, http.StatusServiceUnavailable, openPage(cutOff.Client, "/readyz").Status)
			require.Equal(t, http.StatusOK, openPage(cutOff.Client, "/healthz").Status)

			// It hears of neither change.
			admin.Do(http.MethodDelete, "/teams/buyer/agents/"+made.At("id"), nil).Want(http.StatusNoContent)
			admin.Publish("maker", st.HTTPSpec("newcomer", st.Upstream(t, st.Echo), ""), "").Want(http.StatusCreated)
			resume()
			eventually(t, "it is ready", func() bool { return openPage(cutOff.Client, "/readyz").Status == http.StatusOK })
			eventually(t, "calls pass", func() bool { return agent.Invoke("echo", nil).Status == http.StatusOK })
			leaked.Invoke("echo", nil).WantError(http.StatusUnauthorized, "UNAUTHENTICATED")
			require.Equal(t, "newcomer", cutOff.Get("/skills?q=newcomer").At("items.0.name"))
			require.Equal(t, http.StatusOK, openPage(cutOff.Client, "/sign-in").Status)
			require.Equal(t, "0.04", admin.Balance("buyer", "spent"))
		})
	}
}

func TestACallThatRanAsTheDatabaseLeftIsSettledWhenItReturns(t *testing.T) {
	t.Parallel()
	admin, cutOff, relay := startBehindRelay(t)
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		time.AfterFunc(time.Second, relay.Refuse())
		st.Echo(w, r)
	}), ""), "", "1")
	require.Equal(t, "0.02", agent.On(cutOff.Client).Invoke("echo", nil).Want(http.StatusOK).At("metadata.cost"))
	require.Equal(t, "0.02", admin.Balance("buyer", "spent"))
}

func TestASlowQueryIsNotTakenForAnOutage(t *testing.T) {
	t.Parallel()
	database := dbtest.Connect(t, dbtest.URL(t))
	require.NoError(t, database.Read(t.Context()).Exec("SELECT pg_sleep(4)").Error)
	require.True(t, database.Answers())
}

func TestAFullDiskIsUnavailableAndNoBug(t *testing.T) {
	t.Parallel()
	admin := st.Start(t)
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1")
	require.NoError(t, admin.Running.App.DB.Read(t.Context()).Exec(`
		CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER no_room BEFORE INSERT ON holds EXECUTE FUNCTION no_room();
		CREATE TRIGGER no_room BEFORE INSERT ON teams EXECUTE FUNCTION no_room()`).Error)
	agent.Invoke("echo", nil).WantError(http.StatusServiceUnavailable, "UNAVAILABLE")
	admin.Post("/teams", st.Object{"slug": "late", "name": "Late"}).WantError(http.StatusServiceUnavailable, "UNAVAILABLE")
}

func TestAServerThatFreezesDuringAGrantDoesNotKeepTheAccounts(t *testing.T) {
	t.Parallel()
	admin := st.Start(t)
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1")
	err := dbtest.Connect(t, admin.Setup.DatabaseURL).Tx(t.Context(), func(frozen db.Tx) error {
		_, err := ledger.LockAll(frozen, admin.Running.App.Clock)
		require.NoError(t, err)
		eventually(t, "calls pass", func() bool { return agent.Invoke("echo", nil).Status == http.StatusOK })
		return nil
	})
	require.True(t, db.IsUnreachable(err), err)
}
