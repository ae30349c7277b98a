package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

// mcpUpstream serves tools that each give one fixed result.
func mcpUpstream(t *testing.T, results map[string]string) string {
	server := sdk.NewServer(&sdk.Implementation{Name: "upstream"}, nil)
	for name, result := range results {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: st.Object{"type": "object"}}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			var parsed sdk.CallToolResult
			err := json.Unmarshal([]byte(result), &parsed)
			return &parsed, err
		})
	}
	return st.Upstream(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil).ServeHTTP)
}

func mcpSpec(name, url, tool, more string) string {
	return st.Spec(name, "1.0.0", "endpoints: {mcp: \""+url+"\", tool: "+tool+"}\n"+more)
}

func TestMCPSkillsPassThroughAndAreBilled(t *testing.T) {
	const picture = `[{"type":"image","mimeType":"image/png","data":"AAAA"}]`
	url := mcpUpstream(t, map[string]string{
		"draw":   `{"content": ` + picture + `, "_meta": {"maker/note": "kept", "skillyard/cached": true}}`,
		"refuse": `{"isError": true, "content": [{"type": "text", "text": "No such city."}]}`,
	})
	admin := st.Start(t)
	agent := admin.Market(mcpSpec("draw", url, "draw", ""), "", "1")
	for name, tool := range map[string]string{"refuse": "refuse", "gone": "missing"} {
		admin.Subscribe("buyer", admin.Publish("maker", mcpSpec(name, url, tool, ""), "").Want(http.StatusCreated).At("name"))
	}
	require.JSONEq(t, picture, agent.Invoke("draw", nil).Want(http.StatusOK).At("data.content"))
	require.Equal(t, "No such city.", agent.Invoke("refuse", nil).WantError(http.StatusUnprocessableEntity, "TOOL_ERROR").At("error_message"))
	agent.Invoke("gone", nil).WantError(http.StatusBadGateway, "SKILL_FAILED")

	session := connectMCP(t, agent, "")
	drawn := callTool(t, session, "draw", nil)
	require.JSONEq(t, picture, drawn.At("content"))
	require.Empty(t, drawn.At("structuredContent"))
	require.Equal(t, "kept", drawn.At("_meta.maker/note"))
	require.Empty(t, drawn.At("_meta.skillyard/cached"))
	refused := callTool(t, session, "refuse", nil)
	require.Equal(t, "true", refused.At("isError"))
	require.Equal(t, []string{"No such city."}, refused.Each("content", "text"))
	require.Equal(t, "TOOL_ERROR", refused.At("_meta.skillyard/error_code"))
	require.Equal(t, "0.04", admin.Balance("buyer", "spent"))
}
