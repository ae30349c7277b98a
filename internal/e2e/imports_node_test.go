//go:build node

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func TestNodeReferenceServerIsImportedSubscribedToCalledAndBilled(t *testing.T) {
	admin, owner := importer(t)
	made := owner.Post(importsPath, st.Object{"mcp_url": startEverything(t), "price": "0.02", "category": "reference"}).Want(http.StatusCreated)
	require.Subset(t, made.Each("items", "name"), []string{"echo", "get-sum", "get-tiny-image", "get-structured-content"})
	for _, reason := range made.Each("skipped", "reason") {
		require.Contains(t, reason, "MCP task")
	}
	t.Logf("%d imported; skipped: %s", len(made.Each("items", "name")), made.At("skipped"))

	admin.Team("buyer")
	admin.Grant("buyer", "1")
	admin.Post("/teams/buyer/subscriptions", st.Object{"category": "reference"}).Want(http.StatusCreated)
	agent := admin.Agent("buyer")
	require.Contains(t, agent.Invoke("get-sum", st.Object{"a": 2, "b": 3}).Want(http.StatusOK).At("data.content.0.text"), "is 5")
	require.NotEmpty(t, agent.Invoke("get-structured-content", st.Object{"location": "Chicago"}).Want(http.StatusOK).At("data.humidity"))
	agent.Invoke("get-sum", st.Object{"a": "two"}).WantError(http.StatusBadRequest, "INVALID_INPUT")
	require.Equal(t, []string{"0.04", "0.04"}, []string{admin.Balance("buyer", "spent"), admin.Balance("maker", "earned")})
	require.Empty(t, owner.Post(importsPath+"/"+made.At("id")+"/read", nil).Want(http.StatusOK).At("counts.changed"))
}
