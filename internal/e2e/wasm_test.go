package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/runner/wasm/wasmtest"
	st "skillyard/internal/servertest"
)

func publishModule(t *testing.T, by *st.Client, spec string, module []byte) *st.Reply {
	t.Helper()
	archive, err := bundle.Files{"skill.yaml": []byte(spec + "\nmodule: skill.wasm\n"), "skill.wasm": module}.Zip()
	require.NoError(t, err)
	return by.Post("/teams/maker/skills", st.Form{"bundle": archive, "promote": "true"})
}

func TestAModuleIsSoldAndLimitedOnAServerWithNoPython(t *testing.T) {
	t.Parallel()
	admin := st.Start(t, func(setup *st.Setup) { setup.Python = "/no/python" })
	require.Error(t, admin.Running.App.Sandbox.Err())
	admin.Team("maker")
	admin.Team("buyer")
	admin.Grant("buyer", "1")
	buyer := admin.Agent("buyer")
	sell := func(name, more string, module []byte) {
		publishModule(t, admin.Client, st.Spec(name, "1.0.0", more), module).Want(http.StatusCreated)
		admin.Subscribe("buyer", name)
	}

	sell("echo", "examples: [{input: {a: 1}, output: {a: 1}}]", wasmtest.Echo())
	require.Equal(t, "你好", buyer.Invoke("echo", st.Object{"text": "你好"}).Want(http.StatusOK).At("data.text"))
	require.Equal(t, "2", buyer.On(admin.Replica().Client).Invoke("echo", st.Object{"n": 2}).Want(http.StatusOK).At("data.n"))
	require.Equal(t, []string{"echo"}, buyer.Get("/skills?kind=wasm").Each("items", "name"))

	sell("spin", "runtime_constraints: {timeout_ms: 100}", wasmtest.Module{Start: "\x03\x40\x0c\x00\x0b"}.Bytes())
	buyer.Invoke("spin", nil).WantError(http.StatusGatewayTimeout, "TIMEOUT")

	// It grows by 32 MiB, traps if it cannot, and otherwise writes nothing.
	sell("grow", "", wasmtest.Module{Start: "\x41\x80\x04\x40\x00\x41\x7f\x46\x04\x40\x00\x0b"}.Bytes())
	require.Contains(t, buyer.Invoke("grow", nil).WantError(http.StatusBadGateway, "SKILL_FAILED").Body, "wrote no JSON")
	admin.Do(http.MethodPatch, "/skills/grow/overrides", st.Object{"overrides": st.Object{"memory_mb": 16}}).Want(http.StatusOK)
	require.Contains(t, buyer.Invoke("grow", nil).WantError(http.StatusBadGateway, "SKILL_FAILED").Body, "memory_mb is 16")
	require.Equal(t, "0.04", admin.Balance("buyer", "spent"))

	cut := publishModule(t, admin.Client, st.Spec("cut", "1.0.0", ""), wasmtest.Echo()[:40])
	require.Contains(t, cut.WantError(http.StatusUnprocessableEntity, "INVALID_SKILL").Body, "cut off")
	publishModule(t, admin.Client, st.Spec("wrong", "1.0.0", "examples: [{input: {a: 1}, output: {a: 2}}]"), wasmtest.Echo()).
		WantError(http.StatusUnprocessableEntity, "INVALID_SKILL")
}
