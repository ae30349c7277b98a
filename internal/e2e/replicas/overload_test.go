package replicas

import (
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	st "skillyard/internal/servertest"
)

// stuckSkill answers nothing until it is freed.
type stuckSkill struct {
	waiting atomic.Int64
	free    func()
	spec    string
}

func newStuckSkill(t *testing.T) *stuckSkill {
	freed := make(chan struct{})
	s := &stuckSkill{free: sync.OnceFunc(func() { close(freed) })}
	s.spec = st.HTTPSpec("stuck", st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		s.waiting.Add(1)
		<-freed
		_, _ = io.WriteString(w, "{}")
	}), "runtime_constraints: {timeout_ms: 120000}")
	t.Cleanup(s.free)
	return s
}

// flood makes n calls at once, and returns when the skill holds those that were not shed.
func (s *stuckSkill) flood(t *testing.T, n int, call func(i int) *st.Reply) (held int, replies <-chan *st.Reply) {
	answers := make(chan *st.Reply, n)
	for i := range n {
		go func() { answers <- call(i) }()
	}
	eventually(t, "each call is held or shed", func() bool { return int(s.waiting.Load())+len(answers) == n })
	for range len(answers) {
		requireShed(t, <-answers)
	}
	return int(s.waiting.Load()), answers
}

func requireShed(t *testing.T, reply *st.Reply) {
	t.Helper()
	require.Equal(t, http.StatusServiceUnavailable, reply.Status, reply.Body)
	require.Equal(t, "UNAVAILABLE", reply.At("error_code"), reply.Body)
	require.Equal(t, "1", reply.Header.Get("Retry-After"))
}

func TestRequestsPastTheLimitAreShedAndTheRestAreServed(t *testing.T) {
	t.Parallel()
	admin := st.Start(t, func(s *st.Setup) { s.MaxRequests = 20 })
	skill := newStuckSkill(t)
	agent := admin.Market(skill.spec, "", "10")
	held, replies := skill.flood(t, 200, func(int) *st.Reply { return invoke(agent, "stuck", "{}") })
	require.Equal(t, 20, held)
	requireShed(t, callTool(agent, "stuck", "{}", ""))
	for _, path := range []string{"/readyz", "/metrics", "/sign-in"} {
		require.Equal(t, http.StatusOK, openPage(admin.Client, path).Status, path)
	}
	skill.free()
	for range held {
		require.Equal(t, http.StatusOK, (<-replies).Status)
	}
	agent.Invoke("stuck", nil).Want(http.StatusOK)
	require.Equal(t, "0.42", admin.Balance("buyer", "spent"))
}

func TestAPageIsShedWithAPage(t *testing.T) {
	t.Parallel()
	admin := st.Start(t, func(s *st.Setup) { s.MaxRequests = 1 })
	conn, err := net.Dial("tcp", strings.TrimPrefix(admin.URL, "http://"))
	require.NoError(t, err)
	defer func() { _ = conn.Close() }()
	// The server says to continue once this form has the one place, and its body never comes.
	_, err = io.WriteString(conn, "POST /sign-in HTTP/1.1\r\nHost: skillyard\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n")
	require.NoError(t, err)
	_, err = conn.Read(make([]byte, 1))
	require.NoError(t, err)
	require.Contains(t, openPage(admin.Client, "/sign-in").Body, "<p>The server is too busy")
	admin.Get("/me").Want(http.StatusOK)
}

func TestAFloodOfLargeCallsLeavesMemoryBounded(t *testing.T) {
	t.Parallel()
	const calls, size, room = 200, 4 << 20, 16 << 20
	server := st.StartProcess(t, "--data="+t.TempDir(), "--database-url="+dbtest.MigratedURL(t), "--max-request-bytes=16MiB")
	skill := newStuckSkill(t)
	agent := server.Market(skill.spec, "", "10")
	body := `{"input": {"text": "` + strings.Repeat("x", size-100) + `"}}`
	message := `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "stuck", "arguments": ` + body + `}}`
	held, replies := skill.flood(t, calls, func(i int) *st.Reply {
		if i%2 == 0 {
			return send(agent, http.MethodPost, "/mcp", message)
		}
		return send(agent, http.MethodPost, "/api/v1/skills/stuck/invoke", body)
	})
	require.Equal(t, room/size, held)
	requireShed(t, send(agent, http.MethodPost, "/api/v1/skills/stuck/invoke", body, "Transfer-Encoding", "chunked"))
	requireShed(t, server.Publish("maker", skill.spec, body))
	require.Equal(t, "0.08", server.Balance("buyer", "held"), "small requests still pass")

	skill.free()
	for range held {
		require.Equal(t, http.StatusOK, (<-replies).Status)
	}
	eventually(t, "there is room again", func() bool {
		return send(agent, http.MethodPost, "/api/v1/skills/stuck/invoke", body, "Transfer-Encoding", "chunked").Status == http.StatusOK
	})
	// All that the runtime has ever taken from the system.
	peak := int(metric(server.Client, "go_memstats_sys_bytes"))
	t.Logf("offered %d MiB; the server's peak was %d MiB", calls*size>>20, peak>>20)
	require.Positive(t, peak)
	require.Less(t, peak, calls*size*2/3)
}
