package e2e

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/manifest"
	st "skillyard/internal/servertest"
	"skillyard/internal/snippet"
)

func TestThePythonSnippetWaitsForARunToEnd(t *testing.T) {
	t.Parallel()
	server := st.Start(t)
	agent := server.Market(st.Spec("asks", "1.0.0", "steps: [{id: check, approval: {role: owner}}]\noutput: {done: true}"), "", "1")
	skill := &manifest.Manifest{Name: "asks", InputSchema: []byte(`{"type": "object"}`), Steps: []manifest.Step{{Approval: manifest.Approval{Role: "owner"}}}}
	for answer, want := range map[string]string{"approve": "{'done': True}", "reject": "RuntimeError: APPROVAL_REJECTED"} {
		var printed strings.Builder
		python := exec.CommandContext(t.Context(), "python3", "-c", snippet.Call{Origin: server.URL, Skill: skill, Key: agent.Token}.Python())
		python.Stdout, python.Stderr = &printed, &printed
		require.NoError(t, python.Start())
		var id string
		require.Eventually(t, func() bool {
			id = server.Get("/runs?state=waiting").At("items.0.id")
			return id != ""
		}, time.Minute, 20*time.Millisecond)
		server.Post("/runs/"+id+"/"+answer, atStep("check")).Want(http.StatusOK)
		require.Equal(t, answer == "approve", python.Wait() == nil)
		require.Contains(t, printed.String(), want)
	}
}

func TestAWorkflowTakesNoOverrideThatItWouldIgnore(t *testing.T) {
	t.Parallel()
	server := st.Start(t)
	server.Market(st.Spec("asks", "1.0.0", "steps: [{id: check, approval: {role: owner}}]"), "", "")
	for setting, status := range map[string]int{"max_retries": http.StatusBadRequest, "failure_threshold": http.StatusBadRequest, "max_concurrency": http.StatusOK} {
		server.Do(http.MethodPatch, "/skills/asks/overrides", st.Object{"overrides": st.Object{setting: 2}}).Want(status)
	}
}

func TestARunIsTerminatedEvenIfItsTurnHearsFirst(t *testing.T) {
	t.Parallel()
	server, shop := st.Start(t), newWorkshop(t)
	agent, app := shop.open(server.Client, "cut"), server.Running.App
	sellSteps(server.Client, "ship", stepsAround("cut", "owner", "cut"))
	shop.on("busy>cut", hangUntilCutOff)
	run := beginRun(agent, "ship", "busy")
	require.Eventually(t, func() bool { return shop.count("busy>cut") == 1 }, time.Minute, 10*time.Millisecond)

	var skillID int64
	require.NoError(t, app.DB.Pool.QueryRow(t.Context(), `UPDATE skills SET terminations = 1 WHERE name = 'ship' RETURNING id`).Scan(&skillID))
	app.Invoking.Gateway().Terminate(skillID, 1)
	require.Equal(t, "SKILL_DISABLED", awaitRun(t, agent, run, "terminated").At("error_code"))
	require.Equal(t, 1, shop.count("busy>cut"))
}
