package e2e

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	st "skillyard/internal/servertest"
)

// Each kill catches three runs at the same step: one whose step has been charged but not yet committed,
// and two whose steps are in the skill's hands, of which one is idempotent.
func TestKillingTheServerAtEachStepOfAWorkflowRunsAndChargesEachStepOnce(t *testing.T) {
	t.Parallel()
	url, shop, ctx := dbtest.MigratedURL(t), newWorkshop(t), t.Context()
	pool := dbtest.Connect(t, url).Pool
	start := func() *st.Process { return st.StartProcess(t, "--data="+t.TempDir(), "--database-url="+url) }
	server := start()
	agent := shop.open(server.Client, "pay", "read runtime_constraints: {idempotent: true}")
	skills := map[string]string{"answered": "pay", "idempotent": "read", "unknown": "pay"}
	for name, skill := range skills {
		sellSteps(server.Client, name, strings.ReplaceAll(`steps:
  - {id: one, skill: SKILL, input: {text: "${input.text}"}}
  - {id: two, skill: SKILL, input: {text: "${steps.one.text}"}}
  - {id: check, approval: {role: owner}}
  - {id: three, skill: SKILL, input: {text: "${steps.two.text}"}}`, "SKILL", skill))
	}
	textAt := func(name string, n int) string { return name + strings.Repeat(">"+skills[name], n) }
	eventually := func(what string, holds func() bool) {
		t.Helper()
		require.Eventually(t, holds, time.Minute, 10*time.Millisecond, what)
	}
	release := make(chan struct{})
	for n := 1; n <= 3; n++ {
		shop.on(textAt("idempotent", n), hangUntilCutOff)
		shop.on(textAt("unknown", n), hangUntilCutOff)
		shop.on(textAt("answered", n), func(_ http.ResponseWriter, r *http.Request) bool {
			select {
			case <-release:
			case <-r.Context().Done():
			}
			return true
		})
	}
	kill := func() { require.ErrorContains(t, server.Signal(syscall.SIGKILL), "killed") }
	restart := func() {
		// What the dead server held would run out in about a minute.
		_, err := pool.Exec(ctx, `UPDATE open_calls SET lease_until = now() WHERE state = 'running';
			UPDATE idempotency_keys SET deadline = now() - interval '1 minute';
			UPDATE holds SET expires_at = now() WHERE call_id NOT IN (SELECT id FROM open_calls)`)
		require.NoError(t, err)
		server = start()
	}

	runs := map[string]string{}
	for name := range skills {
		runs[name] = beginRun(agent, name, name)
	}
	for i, step := range []string{"one", "two", "three"} {
		if step == "three" {
			for _, run := range runs {
				awaitRun(t, server.Client, run, "waiting")
			}
			kill()
			restart()
			for _, run := range runs {
				server.Post(run+"/approve", atStep("check")).Want(http.StatusOK)
			}
		}
		for name := range skills {
			eventually(name+" reaches "+step, func() bool { return shop.count(textAt(name, i+1)) == 1 })
		}
		holding, err := pool.Begin(ctx)
		require.NoError(t, err)
		_, err = holding.Exec(ctx, `SELECT FROM workflow_steps WHERE run_id = $1 FOR UPDATE`, strings.TrimPrefix(runs["answered"], "/runs/"))
		require.NoError(t, err)
		spent := server.Balance("maker", "spent")
		release <- struct{}{}
		eventually("the step is charged", func() bool { return server.Balance("maker", "spent") != spent })
		kill()
		require.NoError(t, holding.Rollback(ctx))
		restart()

		require.Equal(t, step, awaitRun(t, server.Client, runs["unknown"], "paused").At("step"))
		require.Equal(t, 1, shop.count(textAt("unknown", i+1)), "it runs again only when a person says so")
		server.Post(runs["unknown"]+"/resume", atStep(step)).Want(http.StatusOK)
	}

	for name, run := range runs {
		require.Equal(t, []string{"0.02", "0.02", "", "0.02"}, awaitRun(t, server.Client, run, "succeeded").Each("steps", "cost"))
		require.Equal(t, textAt(name, 3), server.Get(callOfRun(run)).At("data.text"))
		sent := map[string]int{"answered": 1, "idempotent": 2, "unknown": 2}[name]
		for n := 1; n <= 3; n++ {
			require.Equal(t, sent, shop.count(textAt(name, n)), "%s: a try that was cut off is followed by just one more", textAt(name, n))
		}
	}
	require.Equal(t, []string{"0.06", "0.18", "0.18"}, []string{server.Balance("buyer", "spent"), server.Balance("maker", "spent"), server.Balance("parts", "earned")})
	eventually("no money is stranded", func() bool {
		return server.Balance("maker", "held") == "0.00" && server.Balance("buyer", "held") == "0.00"
	})
	require.Equal(t, "true", server.Get("/ledger/verify").At("ok"))
}
