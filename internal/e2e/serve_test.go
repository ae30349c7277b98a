package e2e

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	"skillyard/internal/gateway"
	"skillyard/internal/money"
	st "skillyard/internal/servertest"
)

func TestAStopLetsRunningCallsFinishAndTheNextStartHasThem(t *testing.T) {
	data := "--data=" + t.TempDir()
	first := st.StartProcess(t, data)
	arrived, release := make(chan struct{}), make(chan struct{})
	agent := first.Market(st.HTTPSpec("slow", st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-release
		st.Echo(w, r)
	}), ""), "", "1")

	stopped := make(chan error, 1)
	go func() {
		<-arrived
		go func() { stopped <- first.Signal(syscall.SIGTERM) }()
		for _, err := first.Try(http.MethodGet, "/me", nil); err == nil; _, err = first.Try(http.MethodGet, "/me", nil) {
			time.Sleep(10 * time.Millisecond)
		}
		close(release)
	}()
	answer := agent.Invoke("slow", st.Object{"n": 1}, "Idempotency-Key", "k").Want(http.StatusOK)
	require.NoError(t, <-stopped)

	second := st.StartProcess(t, data)
	require.Equal(t, "0.02", second.Balance("buyer", "spent"))
	require.Equal(t, answer.Body, agent.On(second.Client).Invoke("slow", st.Object{"n": 1}, "Idempotency-Key", "k").Body)
}

func TestTheFirstStartPrintsASetUpLinkAndNoPasswordExists(t *testing.T) {
	server := st.Start(t, func(s *st.Setup) { s.AdminToken, s.DatabaseURL = "", dbtest.URL(t) })
	require.Regexp(t, server.URL+`/setup/\w{26}\n`, server.Printed)
	var people int64
	require.NoError(t, server.Running.App.DB.Read(t.Context()).Table("users").Count(&people).Error)
	require.Zero(t, people)
	for _, path := range []string{"/healthz", "/readyz"} {
		response, err := server.HTTP.Get(server.URL + path)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, http.StatusOK, response.StatusCode)
	}
}

func TestANewAdminTokenEndsTheOldOne(t *testing.T) {
	first := st.Start(t)
	require.NotContains(t, first.Printed, "/setup/")
	second := st.Start(t, func(s *st.Setup) { s.DatabaseURL, s.AdminToken = first.Setup.DatabaseURL, st.AdminToken+"-new" })
	second.Get("/me").Want(http.StatusOK)
	second.As(st.AdminToken).Get("/me").Want(http.StatusUnauthorized)
}

func TestWithoutASandboxCodeIsRefusedAndHTTPSkillsWork(t *testing.T) {
	admin := st.Start(t, func(s *st.Setup) { s.Python = "/no/such/python" })
	admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1").Invoke("echo", nil).Want(http.StatusOK)
	refusal := admin.Publish("maker", st.Spec("code", "1.0.0", ""), "def execute(i): return i").WantError(http.StatusUnprocessableEntity, "INVALID_SKILL")
	require.Contains(t, refusal.At("error_message"), "Python")
	require.Contains(t, admin.Printed, "Python skills are refused")
}

func TestWrongUsageExitsWithTwoAndAFailureWithOne(t *testing.T) {
	for want, args := range map[int][]string{
		0: {"serve", "--help"},
		1: {"serve", "--listen=127.0.0.1:0", "--data=" + t.TempDir(), "--allow-egress=10.0.0.0/99"},
		2: {"serve", "--admin-token=short"},
	} {
		cmd := st.Command(t, args...)
		output, _ := cmd.CombinedOutput()
		require.Equal(t, want, cmd.ProcessState.ExitCode(), "%s", output)
	}
}

func TestTheCurrencyIsTheFlagsUntilMoneyHasMoved(t *testing.T) {
	admin := st.Start(t, func(s *st.Setup) { s.Currency, s.BillingZone = "EUR", "Europe/Berlin" })
	admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1").Invoke("echo", nil).Want(http.StatusOK)
	require.Contains(t, admin.Get("/billing/export").Body, ",EUR")

	cmd := st.Command(t, "serve", "--listen=127.0.0.1:0", "--data="+t.TempDir(), "--database-url="+admin.Setup.DatabaseURL, "--currency=USD")
	output, _ := cmd.CombinedOutput()
	require.Equal(t, 1, cmd.ProcessState.ExitCode())
	require.Contains(t, string(output), "EUR")
}

func TestAServerReleasesTheHoldsThatADeadOneLeft(t *testing.T) {
	first := st.Start(t)
	first.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1")
	then := time.Now().Add(-time.Hour)
	require.NoError(t, first.Running.App.Meter.Hold(t.Context(), &gateway.Hold{
		CallID: gateway.NewCallID(then), Amount: money.Cent, StartedAt: then, Deadline: then,
		Parties: gateway.Parties{TeamID: 2, AgentID: 1, SkillID: 1, VersionID: 1, ProviderTeamID: 1},
	}))
	second := first.Replica()
	require.Eventually(t, func() bool { return second.Balance("buyer", "available") == "1.00" }, time.Minute, 20*time.Millisecond)
}
