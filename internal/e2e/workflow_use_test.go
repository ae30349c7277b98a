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
