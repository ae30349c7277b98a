package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func TestStepsRunInOrderAndTheFirstFailureNamesItsStep(t *testing.T) {
	t.Parallel()
	server, shop := st.Start(t), newWorkshop(t)
	agent := shop.open(server.Client, "cut", "trim", "pack")
	sellSteps(server.Client, "chain", `steps:
  - {id: cut, skill: cut, input: {text: "${input.text}", n: "${input.n}"}}
  - {id: trim, if: "${steps.cut.n > 1}", skill: trim, input: {text: "${steps.cut.text}"}}
  - {id: pack, skill: pack, input: {text: "${input.text} of ${steps.cut.n}", n: "${steps.cut.n}"}}
output: {n: "${steps.pack.n}", text: "${steps.pack.text}", trimmed: "${steps.trim != null}"}`)

	whole := agent.Invoke("chain", st.Object{"text": "a", "n": 1}).Want(http.StatusOK)
	require.JSONEq(t, `{"n": 3, "text": "a of 2>pack", "trimmed": true}`, whole.At("data"))
	require.Equal(t, "0.02", server.Balance("buyer", "spent"), "the price shown is the price paid")
	require.Equal(t, "0.06", server.Balance("maker", "spent"))
	require.Len(t, server.Get("/calls?trace_id="+whole.At("metadata.trace_id")).Each("items", "status"), 4)

	require.Equal(t, "false", agent.Invoke("chain", st.Object{"text": "b", "n": 0}).Want(http.StatusOK).At("data.trimmed"))
	require.Zero(t, shop.count("b>cut>trim"))

	shop.on("c>cut>trim", answerWithStatus(http.StatusInternalServerError))
	failed := agent.Invoke("chain", st.Object{"text": "c", "n": 1}).WantError(http.StatusBadGateway, "SKILL_FAILED")
	require.Contains(t, failed.At("error_message"), `Stopped at the step "trim"`)
	require.Equal(t, "/steps/trim", failed.At("details.0.path"))
	require.Zero(t, shop.count("c of 2>pack"))

	lacking := agent.Invoke("chain", st.Object{"text": "d"}).WantError(http.StatusUnprocessableEntity, "EXPRESSION_ERROR")
	require.Contains(t, lacking.At("error_message"), `"cut"`)

	sellSteps(server.Client, "hasty", "runtime_constraints: {timeout_ms: 300}\nsteps: [{id: slow, skill: cut, input: {text: e}}]")
	shop.on("e>cut", hangUntilCutOff)
	late := agent.Invoke("hasty", st.Object{}).WantError(http.StatusGatewayTimeout, "TIMEOUT")
	require.Contains(t, late.At("error_message"), `Stopped at the step "slow"`)
	require.Equal(t, "/steps/slow", late.At("details.0.path"))
	require.Equal(t, "0.04", server.Balance("buyer", "spent"), "only a success is charged")
}

func TestStepsGoOnPastAnIgnoredFailureAndAreLimitedInCost(t *testing.T) {
	t.Parallel()
	server, shop := st.Start(t), newWorkshop(t)
	agent := shop.open(server.Client, "cut", "pack")
	sellSteps(server.Client, "lenient", `ignore_failure_for: [cut]
steps:
  - {id: cut, skill: cut, input: {text: a}}
  - {id: pack, skill: pack, input: {text: "${steps.cut == null ? 'uncut' : steps.cut.text}"}}`)
	shop.on("a>cut", answerWithStatus(http.StatusInternalServerError))
	require.Equal(t, "uncut>pack", agent.Invoke("lenient", st.Object{}).Want(http.StatusOK).At("data.text"))

	sellSteps(server.Client, "costly", `steps: [{id: cut, skill: cut, if: "${input.all.all(a, input.all.all(b, input.all.all(c, a + b + c == 0)))}"}]`)
	agent.Invoke("costly", st.Object{"all": []int{0, 0}}).Want(http.StatusOK)
	agent.Invoke("costly", st.Object{"all": make([]int, 2000)}).WantError(http.StatusUnprocessableEntity, "EXPRESSION_ERROR")
}

func TestStepsThatCouldNeverRunAreRefusedAtPublish(t *testing.T) {
	t.Parallel()
	server, shop := st.Start(t), newWorkshop(t)
	shop.open(server.Client, "cut output_schema: {additionalProperties: false, properties: {text: {}, n: {}}}")
	for steps, said := range map[string]string{
		`[{id: a, skill: cut, input: {text: "${input.text +}"}}]`:                      "step-expression",
		`[{id: a, skill: cut, input: {text: "${steps.b.text}"}}, {id: b, skill: cut}]`: "has not run by then",
		`[{id: a, skill: cut}, {id: b, skill: cut, if: "${steps.a.txet == 'x'}"}]`:     "rules that out",
		`[{id: a, skill: cut, input: {text: ${input.text}}}]`:                          "Put quotes around a value that holds an expression",
		`[{id: a, skill: cut, input: {text: "${input.text.lowerAscii()}"}}]`:           "lower, upper, trim",
		`[{id: a, skill: nothing}]`:                                                    "There is no skill nothing",
		`[{id: a, skill: wrong}]`:                                                      "names this very skill",
	} {
		refused := server.Publish("maker", st.Spec("wrong", "1.0.0", "steps: "+steps), "").WantError(http.StatusUnprocessableEntity, "INVALID_SKILL")
		require.Contains(t, refused.Body, said)
	}
	warned := server.Publish("maker", st.Spec("asks", "1.0.0", "steps: [{id: a, approval: {role: onwer}}]"), "").Want(http.StatusCreated)
	require.Contains(t, warned.Each("findings", "rule"), "unknown-role")
}
