package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

type bearerTransport struct{ *st.Client }

func (b bearerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.Token)
	return b.HTTP.Transport.RoundTrip(r)
}

// connectMCP connects the official client. An empty revision is the newest.
func connectMCP(t *testing.T, as *st.Client, revision string) *sdk.ClientSession {
	return connectOver(t, &sdk.StreamableClientTransport{Endpoint: as.URL + "/mcp", HTTPClient: &http.Client{Transport: bearerTransport{as}}}, revision)
}

func connectOver(t *testing.T, transport sdk.Transport, revision string) *sdk.ClientSession {
	t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: revision})
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func toolNames(t *testing.T, session *sdk.ClientSession) (names []string) {
	t.Helper()
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		names = append(names, tool.Name)
	}
	return names
}

// callTool returns the result as the client read it.
func callTool(t *testing.T, session *sdk.ClientSession, name string, arguments any) *st.Reply {
	t.Helper()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	require.NoError(t, err)
	body, err := json.Marshal(result)
	require.NoError(t, err)
	return &st.Reply{Body: string(body)}
}

// postMCP sends one message as it is. headers are names and values in turn.
func postMCP(t *testing.T, as *st.Client, body string, headers ...string) *st.Reply {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, as.URL+"/mcp", strings.NewReader(body))
	require.NoError(t, err)
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := bearerTransport{as}.RoundTrip(r)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return &st.Reply{Status: response.StatusCode, Header: response.Header, Body: string(answer)}
}

const listMessage = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`

func callMessage(name, arguments, meta string) string {
	return `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "` + name + `", "arguments": ` + arguments + `, "_meta": {` + meta + `}}}`
}

const textSchemas = `
input_schema: {type: object, required: [text], properties: {text: {type: string, description: What to echo.}}}
output_schema: {type: object, required: [text], properties: {text: {type: string}}}`

// echoMarket has buyer's agent subscribed to the paid skill text.echo.
func echoMarket(t *testing.T, changes ...func(*st.Setup)) (admin *st.Server, agent *st.Client, echo string) {
	admin, echo = st.Start(t, changes...), st.Upstream(t, st.Echo)
	return admin, admin.Market(st.HTTPSpec("text.echo", echo, textSchemas), "", "1"), echo
}
