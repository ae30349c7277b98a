package replicas

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

const (
	patience = time.Minute
	tick     = 10 * time.Millisecond
)

var secretKey = base64.StdEncoding.EncodeToString([]byte("a key of 32 bytes for tests only"))

// fleet is three server processes behind HAProxy. Its Client is the administrator, by way of HAProxy.
type fleet struct {
	*st.Client
	t        *testing.T
	replicas [3]*st.Process
	flags    [3][]string
}

// startFleet gives each replica a data folder of its own under folder.
func startFleet(t *testing.T, database, folder string) *fleet {
	f := &fleet{t: t}
	front, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer func() { _ = front.Close() }()
	socket, err := front.File()
	require.NoError(t, err)
	defer func() { _ = socket.Close() }()

	// Debian keeps it off an ordinary user's PATH.
	program, _ := exec.LookPath("haproxy")
	balancer := exec.Command(cmp.Or(program, "/usr/sbin/haproxy"), "-q", "-db", "-f", "../../../deploy/haproxy.cfg")
	balancer.Env, balancer.ExtraFiles, balancer.Stderr = []string{"FRONT=fd@3", "MAX_CONNECTIONS=400"}, []*os.File{socket}, t.Output()
	for i := range f.replicas {
		address := lastingAddress()
		balancer.Env = append(balancer.Env, fmt.Sprintf("REPLICA_%d=%s", i+1, address))
		f.flags[i] = []string{
			"--listen=" + address, "--database-url=" + database, "--data=" + filepath.Join(folder, fmt.Sprint("replica-", i)),
			"--secret-key=" + secretKey, "--stop-delay=2s", "--package-index=none",
		}
		f.start(i)
	}
	require.NoError(t, balancer.Start(), "deploy/setup.sh test installs HAProxy")
	t.Cleanup(func() {
		_, _ = balancer.Process.Kill(), balancer.Wait()
		for _, replica := range f.replicas {
			_ = replica.Cmd.Process.Kill()
		}
	})
	f.Client = st.NewClient(t, "http://"+front.Addr().String(), st.AdminToken)
	return f
}

func (f *fleet) start(i int) { f.replicas[i] = st.StartProcess(f.t, f.flags[i]...) }

// lastingAddress has a free port below those that the system hands out, so that it stays free during a restart.
func lastingAddress() string {
	for {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 20_000+rand.IntN(10_000))); err == nil {
			_ = listener.Close()
			return listener.Addr().String()
		}
	}
}

// everywhere waits until something holds for a client on each replica.
func (f *fleet) everywhere(as *st.Client, holds func(*st.Client) bool) {
	f.t.Helper()
	for i, replica := range f.replicas {
		eventually(f.t, fmt.Sprint("on replica ", i), func() bool { return holds(as.On(replica.Client)) })
	}
}

// eventually asks on the test's own goroutine, so that the condition may fail the test.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(patience); !holds(); time.Sleep(tick) {
		require.True(t, time.Now().Before(giveUp), "waited in vain: %s", what)
	}
}

// send makes a request outside the API. Without an answer the status is 0.
func send(as *st.Client, method, path, body string, headers ...string) *st.Reply {
	r, err := http.NewRequest(method, as.URL+path, strings.NewReader(body))
	if err != nil {
		return &st.Reply{Body: err.Error()}
	}
	// Without this, the transport would repeat a keyed request by itself.
	r.GetBody = nil
	r.Header.Set("Authorization", "Bearer "+as.Token)
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	if r.Header.Get("Transfer-Encoding") != "" {
		r.ContentLength = -1
	}
	response, err := as.HTTP.Do(r)
	if err != nil {
		return &st.Reply{Body: err.Error()}
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return &st.Reply{Body: err.Error()}
	}
	if response.Close {
		response.Header.Set("Connection", "close")
	}
	return &st.Reply{Status: response.StatusCode, Header: response.Header, Body: string(text)}
}

// invoke is Client.Invoke for any goroutine.
func invoke(as *st.Client, skill, input string, headers ...string) *st.Reply {
	return send(as, http.MethodPost, "/api/v1/skills/"+skill+"/invoke", `{"input": `+input+`}`, headers...)
}

func callTool(as *st.Client, skill, input, meta string, headers ...string) *st.Reply {
	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s, "_meta": {%s}}}`, skill, input, meta)
	return send(as, http.MethodPost, "/mcp", body, headers...)
}

// metric reads one of a replica's own figures, which is 0 if it is missing.
func metric(admin *st.Client, name string) (value float64) {
	_, rest, _ := strings.Cut(send(admin, http.MethodGet, "/metrics", "").Body, "\n"+name+" ")
	_, _ = fmt.Sscan(rest, &value)
	return value
}

func openPage(as *st.Client, path string, headers ...string) *st.Reply {
	return send(as, http.MethodGet, path, "", append(headers, "Accept", "text/html")...)
}
