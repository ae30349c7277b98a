package mcpskill

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"skillyard/internal/egress"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// upstream is the SDK's server with an echo tool. It counts what it is sent.
type upstream struct {
	*httptest.Server
	options                               sdk.StreamableHTTPOptions
	revisions                             []string
	handler                               atomic.Pointer[sdk.StreamableHTTPHandler]
	handshakes, runs, endings, connection atomic.Int64
	// instead answers tool calls if it is set.
	instead func(w http.ResponseWriter, r *http.Request, id string)
}

// restart forgets every session.
func (u *upstream) restart() {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{SupportedProtocolVersions: u.revisions})
	server.AddTool(&sdk.Tool{Name: "echo", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		u.runs.Add(1)
		if bytes.Contains(r.Params.Arguments, []byte("ping")) {
			if err := r.Session.Ping(ctx, nil); err != nil {
				return nil, err
			}
		}
		return &sdk.CallToolResult{StructuredContent: r.Params.Arguments}, nil
	})
	u.handler.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &u.options))
}

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	var m incoming
	_ = json.Unmarshal(body, &m)
	switch {
	case r.URL.Path == "/moved":
		http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		return
	case r.Method == http.MethodDelete:
		u.endings.Add(1)
	case m.Method == "initialize":
		u.handshakes.Add(1)
		if u.revisions != nil {
			http.Error(w, "no handshake here", http.StatusBadRequest)
			return
		}
	case m.Method == "tools/call" && u.instead != nil:
		u.runs.Add(1)
		u.instead(w, r, string(m.ID))
		return
	}
	u.handler.Load().ServeHTTP(w, r)
}

func start(t *testing.T, u *upstream) (*upstream, *Runner) {
	u.restart()
	u.Server = httptest.NewUnstartedServer(u)
	u.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			u.connection.Add(1)
		}
	}
	u.Start()
	t.Cleanup(u.Close)
	return u, newRunner(t, "127.0.0.1/32")
}

func newRunner(t *testing.T, allowed ...string) *Runner {
	guard, err := egress.Parse(allowed)
	require.NoError(t, err)
	r := New(guard, 4096)
	t.Cleanup(r.Close)
	return r
}

func attemptAt(url, key, input string) gateway.Attempt {
	endpoints := manifest.Endpoints{MCP: url, Tool: "echo", Headers: map[string]string{"X-Key": "${KEY}"}}
	return gateway.Attempt{
		Program: &gateway.Program{Manifest: &manifest.Manifest{Endpoints: endpoints}}, Input: json.RawMessage(input),
		Environment: &gateway.Environment{Variables: map[string]string{"KEY": key}, Secret: []string{"KEY"}},
	}
}

func TestOneSessionServesManyCallsOfEveryKindOfServer(t *testing.T) {
	for name, u := range map[string]*upstream{
		"sessions and streams": {},
		"sessions and JSON":    {options: sdk.StreamableHTTPOptions{JSONResponse: true}},
		"stateless":            {options: sdk.StreamableHTTPOptions{Stateless: true}},
		"no handshake":         {options: sdk.StreamableHTTPOptions{Stateless: true}, revisions: []string{withoutHandshake}},
	} {
		t.Run(name, func(t *testing.T) {
			u, runner := start(t, u)
			const callers, each = 4, 25
			replies := make([]gateway.Reply, callers*each)
			input := func(i int) string { return fmt.Sprintf(`{"big":9007199254740993,"i":%d}`, i) }
			var calling sync.WaitGroup
			for caller := range callers {
				calling.Go(func() {
					for i := caller * each; i < (caller+1)*each; i++ {
						ctx, cancel := context.WithCancel(t.Context())
						replies[i] = runner.Run(ctx, attemptAt(u.URL, "k", input(i)))
						cancel()
					}
				})
			}
			calling.Wait()
			for i, reply := range replies {
				require.Nil(t, reply.Err)
				require.Equal(t, input(i), string(reply.Data))
				require.Contains(t, string(reply.Native), `"structuredContent":`+input(i))
			}
			require.EqualValues(t, 1, u.handshakes.Load())
			require.Less(t, u.connection.Load(), int64(len(replies)/2))
		})
	}
}

func TestAForgottenSessionIsMadeAgainAndTheCallRunsOnce(t *testing.T) {
	u, runner := start(t, &upstream{})
	for range 2 {
		require.Nil(t, runner.Run(t.Context(), attemptAt(u.URL+"/moved", "k", `{"ping":true}`)).Err)
		u.restart()
	}
	require.EqualValues(t, 2, u.handshakes.Load())
	require.EqualValues(t, 2, u.runs.Load())
}

func TestSessionsAreApartByCredentialsBoundedAndDroppedWhenIdle(t *testing.T) {
	u, runner := start(t, &upstream{})
	runner.sessions.size = 2
	for _, key := range []string{"a", "b", "a", "c", "a"} {
		require.Nil(t, runner.Run(t.Context(), attemptAt(u.URL, key, "{}")).Err)
	}
	require.EqualValues(t, 3, u.handshakes.Load())
	require.Eventually(t, func() bool { return u.endings.Load() == 1 }, time.Minute, time.Millisecond)

	hasty := newRunner(t, "127.0.0.1/32")
	hasty.sessions.idle = time.Millisecond
	require.Nil(t, hasty.Run(t.Context(), attemptAt(u.URL, "a", "{}")).Err)
	require.Eventually(t, func() bool { return u.endings.Load() == 2 }, time.Minute, time.Millisecond)
}

func TestEachAnswerIsClassifiedAndNeverSentTwice(t *testing.T) {
	const answer = `{"jsonrpc":"2.0","id":ID,`
	for name, c := range map[string]struct {
		status  int
		body    string
		outcome gateway.Outcome
		says    string
	}{
		"plain content":  {200, answer + `"result":{"content":[{"type":"text","text":"hi"}]}}`, gateway.Succeeded, `{"content":[{"type":"text","text":"hi"}]}`},
		"a tool's error": {200, answer + `"result":{"isError":true,"content":[{"type":"text","text":"bad key the-secret"}]}}`, gateway.Refused, "bad key [hidden]"},
		"protocol error": {200, answer + `"error":{"code":-32602,"message":"the-secret"}}`, gateway.Failed, "-32602"},
		"no result":      {200, answer + `"result":{}}`, gateway.Failed, "not a tool's result"},
		"a question":     {200, answer + `"result":{"resultType":"input_required"}}`, gateway.Failed, "more input"},
		"another's id":   {200, `{"jsonrpc":"2.0","id":99,"result":{"content":[]}}`, gateway.Failed, "not MCP"},
		"garbage":        {200, "<html>", gateway.Failed, "not MCP"},
		"too large":      {200, strings.Repeat(" ", 5000), gateway.Failed, "4096 bytes"},
		"endless stream": {200, strings.Repeat("data: {}\n\n", 500), gateway.Failed, "4096 bytes"},
		"short stream":   {200, "data: {}\n\n", gateway.Unknown, "may or may not"},
		"bad request":    {400, "the-secret", gateway.Failed, "400"},
		"overloaded":     {503, "", gateway.Failed, "503"},
		"reset":          {0, "", gateway.Unknown, "may or may not"},
	} {
		t.Run(name, func(t *testing.T) {
			u, runner := start(t, &upstream{instead: func(w http.ResponseWriter, _ *http.Request, id string) {
				if c.status == 0 {
					panic(http.ErrAbortHandler)
				}
				if strings.HasPrefix(c.body, "data:") {
					w.Header().Set("Content-Type", "text/event-stream")
				}
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, strings.Replace(c.body, "ID", id, 1))
			}})
			reply := runner.Run(t.Context(), attemptAt(u.URL, "the-secret", "{}"))
			require.Equal(t, c.outcome, reply.Outcome)
			shown := fmt.Sprint(string(reply.Data), reply.Err, reply.Log, string(reply.Native))
			require.Contains(t, shown, c.says)
			require.NotContains(t, shown, "the-secret")
			require.EqualValues(t, 1, u.runs.Load())
		})
	}
}

func TestACallIsUnknownOnlyOnceItHasLeft(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	u, runner := start(t, &upstream{instead: func(_ http.ResponseWriter, r *http.Request, _ string) {
		stop()
		<-r.Context().Done()
	}})
	attempt := attemptAt(u.URL, "k", "{}")
	require.Equal(t, gateway.Unknown, runner.Run(ctx, attempt).Outcome)
	require.Equal(t, gateway.NotSent, runner.Run(ctx, attempt).Outcome)

	guarded := newRunner(t).Run(t.Context(), attempt)
	require.Equal(t, gateway.NotSent, guarded.Outcome)
	require.NotEmpty(t, guarded.Blocked)

	broken := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer broken.Close()
	require.Equal(t, gateway.NotSent, runner.Run(t.Context(), attemptAt(broken.URL, "k", "{}")).Outcome, "only the handshake left")
}
