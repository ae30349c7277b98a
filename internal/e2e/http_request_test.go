package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestAValueThatCannotBeSentIsNotChargedAndOpensNoBreaker(t *testing.T) {
	admin := servertest.Start(t)
	url := servertest.Upstream(t, func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.Method, " ", r.RequestURI) })
	agent := admin.Market(servertest.Spec("get_order", "1.0.0", fmt.Sprintf(`
circuit_breaker: {failure_threshold: 1}
endpoints:
  http: %s
  request: {method: GET, path: "/orders/{id}", parameters: [{name: expand, in: query}]}
`, url)), "", "0.02")

	for range 3 {
		refused := agent.Invoke("get_order", map[string]any{"id": ".."}).WantError(http.StatusBadRequest, "INVALID_INPUT")
		require.Equal(t, []string{"/id"}, refused.Each("details", "path"))
	}
	// The budget is enough for one call.
	answer := agent.Invoke("get_order", map[string]any{"id": "a/b", "expand": []string{"lines", "buyer"}}).Want(http.StatusOK)
	require.Equal(t, "GET /orders/a%2Fb?expand=lines&expand=buyer", answer.At("data.text"))
}
