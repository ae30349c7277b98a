package e2e

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func edgeSpec(name, version, more string) string {
	return "name: " + name + "\nversion: " + version + "\ndescription: A skill for a test.\nexecution_mode: edge\n" + more
}

// uplink is a device's way to the server. It keeps all that the device sent.
type uplink struct {
	URL string
	// down answers nothing. deaf loses the answers to reports, once the server has them, and lost counts those.
	down, deaf atomic.Bool
	lost       atomic.Int64
	// swapped, if set, is served in place of every bundle.
	swapped atomic.Pointer[[]byte]
	lists   atomic.Int64

	mu   sync.Mutex
	sent bytes.Buffer
}

func newUplink(t *testing.T, server string) *uplink {
	target, err := url.Parse(server)
	require.NoError(t, err)
	u, proxy := &uplink{}, httputil.NewSingleHostReverseProxy(target)
	u.URL = st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		whole, _ := httputil.DumpRequest(r, true)
		u.mu.Lock()
		u.sent.Write(whole)
		u.mu.Unlock()
		if strings.HasSuffix(r.URL.Path, "/edge/skills") {
			u.lists.Add(1)
		}
		switch swapped := u.swapped.Load(); {
		case u.down.Load():
			panic(http.ErrAbortHandler)
		case u.deaf.Load() && r.Method == http.MethodPost:
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			u.lost.Add(1)
			panic(http.ErrAbortHandler)
		case swapped != nil && strings.HasSuffix(r.URL.Path, "/bundle"):
			_, _ = w.Write(*swapped)
		default:
			proxy.ServeHTTP(w, r)
		}
	})
	return u
}

func (u *uplink) heard() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.sent.String()
}

// awaitSync waits until a sync that began after now has ended.
func (u *uplink) awaitSync(t *testing.T) {
	t.Helper()
	after := u.lists.Load()
	require.Eventually(t, func() bool { return u.lists.Load() >= after+2 }, time.Minute, 5*time.Millisecond)
}

func edgeArgs(address, key, folder string) []string {
	return []string{"edge", "--url", address, "--token", key, "--data", folder, "--listen=127.0.0.1:0", "--sync-every=50ms"}
}

// startEdge runs `skillyard edge` in a process of its own. Its Client has the agent's key.
func startEdge(t *testing.T, address, key, folder string) *st.Process {
	t.Helper()
	return st.Launch(t, st.Command(t, edgeArgs(address, key, folder)...), key)
}

func refusedEdge(t *testing.T, address, key, folder string) string {
	t.Helper()
	cmd := st.Command(t, edgeArgs(address, key, folder)...)
	said, _ := cmd.CombinedOutput()
	assert.Equal(t, 1, cmd.ProcessState.ExitCode())
	return string(said)
}
