package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A member that JSON-RPC does not know sends a message to the SDK, which ignores the member.
// web/mcp's own test shows that the plain message goes the other way.
func TestMCPAnswersACallExactlyAsTheSDKDoes(t *testing.T) {
	t.Parallel()
	_, agent, _ := echoMarket(t)
	const newest = `"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}`
	callIDs := regexp.MustCompile(`"skillyard/(call|trace)_id":"[0-9a-f-]+"`)
	answered := 0
	for _, revision := range []string{"", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28", "2030-01-01"} {
		for _, meta := range []string{"", newest, `"progressToken": 4, "skillyard/task": "say <it>"`, `"skillyard/task": 3`} {
			for _, c := range []struct{ id, tool, arguments string }{
				{`1`, "text.echo", `{"text": "<a> & \u2028 你好", "n": 12345678901234567890}`},
				{`"<é>"`, "text.echo", `{"text": 1}`},
				{`-7.5`, "text.echo", `null`},
				{`9007199254740993`, "no.such_tool", `{}`},
			} {
				message := strings.Replace(callMessage(c.tool, c.arguments, meta), `"id": 1`, `"id": `+c.id, 1)
				headers := []string{"Mcp-Protocol-Version", revision, "Mcp-Method", "tools/call", "Mcp-Name", c.tool}
				ours, theirs := postMCP(t, agent, message, headers...), postMCP(t, agent, `{"other": 0, `+message[1:], headers...)
				for _, varying := range []string{"Date", "X-Request-Id"} {
					ours.Header.Del(varying)
					theirs.Header.Del(varying)
				}
				assert.Equal(t, theirs.Status, ours.Status, "%s %s", revision, message)
				assert.Equal(t, theirs.Header, ours.Header, "%s %s", revision, message)
				require.Equal(t, callIDs.ReplaceAllString(theirs.Body, ""), callIDs.ReplaceAllString(ours.Body, ""), "%s %s", revision, message)
				answered += strings.Count(ours.Body, `"skillyard/status":"success"`)
			}
		}
	}
	assert.Equal(t, 5*2+1, answered)
}
