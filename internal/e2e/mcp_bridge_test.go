package e2e

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"skillyard/internal/cli"
	st "skillyard/internal/servertest"
)

func runBridge(t *testing.T, as *st.Client, in io.Reader, out io.Writer) int {
	return cli.Run(t.Context(), []string{"mcp", "--url", as.URL, "--token", as.Token}, cli.Terminal{In: in, Out: out, Err: io.Discard})
}

func bridged(t *testing.T, as *st.Client, lines ...string) (answers []*st.Reply) {
	var out bytes.Buffer
	require.Zero(t, runBridge(t, as, strings.NewReader(strings.Join(lines, "\r\n")), &out))
	for line := range strings.Lines(out.String()) {
		answers = append(answers, &st.Reply{Body: line})
	}
	return answers
}

func TestMCPBridgeServesEveryRevision(t *testing.T) {
	_, agent, _ := echoMarket(t)
	for _, revision := range sdk.SupportedProtocolVersions() {
		in, toBridge := io.Pipe()
		fromBridge, out := io.Pipe()
		status := make(chan int, 1)
		go func() { status <- runBridge(t, agent, in, out) }()
		session := connectOver(t, &sdk.IOTransport{Reader: fromBridge, Writer: toBridge}, revision)
		require.Equal(t, revision, session.InitializeResult().ProtocolVersion)
		require.Equal(t, []string{"text_echo"}, toolNames(t, session))
		_, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "text_ecko"})
		require.ErrorContains(t, err, "Did you mean")
		require.Equal(t, "hi", callTool(t, session, "text_echo", st.Object{"text": "hi"}).At("structuredContent.text"))
		require.NoError(t, session.Close())
		require.Zero(t, <-status)
	}
}

func TestMCPBridgeRunsRequestsTogether(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	meet := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		both.Done()
		both.Wait()
		st.Echo(w, r)
	})
	agent := st.Start(t).Market(st.HTTPSpec("meet", meet, ""), "", "1")
	call := callMessage("meet", `{"n": 9007199254740993}`, "")
	answers := bridged(t, agent, call, "", strings.Replace(call, `"id": 1`, `"id": "two"`, 1))
	require.Len(t, answers, 2)
	require.ElementsMatch(t, []string{"1", "two"}, []string{answers[0].At("id"), answers[1].At("id")})
	require.Equal(t, "9007199254740993", answers[0].At("result.structuredContent.n"))
}

func TestMCPBridgeAnswersEveryFailureInTheProtocol(t *testing.T) {
	_, agent, _ := echoMarket(t)
	require.Equal(t, "-32700", bridged(t, agent, "not JSON")[0].At("error.code"))
	require.Contains(t, bridged(t, agent.As("wrong"), listMessage)[0].At("error.message"), "not known")

	down := st.NewClient(t, st.Upstream(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), "key")
	answers := bridged(t, down, `{"jsonrpc": "2.0", "method": "notifications/initialized"}`, listMessage)
	require.Len(t, answers, 1)
	require.Equal(t, "1", answers[0].At("id"))
	require.Contains(t, answers[0].At("error.message"), "No answer came")
}
