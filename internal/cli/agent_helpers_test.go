package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	ct "skillyard/internal/agent/chat/chattest"
	"skillyard/internal/servertest"
)

const agentTask = "Repeat the greeting"

// agentUser has a real server, on which buyer's agent may call text.repeat at two cents.
type agentUser struct {
	*user
	server *servertest.Server
	key    *servertest.Client
	// url is where the command finds the server.
	url string
}

func newAgentUser(t *testing.T, handler http.HandlerFunc, more string) *agentUser {
	server := servertest.Start(t)
	key := server.Market(servertest.HTTPSpec("text.repeat", servertest.Upstream(t, handler), more), "", "10")
	return &agentUser{user: newUser(t), server: server, key: key, url: server.URL}
}

// offer publishes another skill, and subscribes to it.
func (u *agentUser) offer(name, description string, handler http.HandlerFunc, more string) {
	spec := fmt.Sprintf("name: %s\nversion: 1.0.0\ndescription: %s\nendpoints: {http: %q}\n%s", name, description, servertest.Upstream(u.t, handler), more)
	u.server.Publish("maker", spec, "").Want(http.StatusCreated)
	u.server.Subscribe("buyer", name)
}

func (u *agentUser) args(model *ct.Endpoint, flags ...string) []string {
	return append([]string{"agent", agentTask, "--url", u.url, "--token", u.key.Token, "--model-url", model.URL, "--model", ct.Model, "--model-key", ct.Key}, flags...)
}

func (u *agentUser) agent(status int, model *ct.Endpoint, flags ...string) result {
	u.t.Helper()
	return u.run(status, u.args(model, flags...)...)
}

func (u *agentUser) spent() string { return u.server.Balance("buyer", "spent") }

// behind puts a proxy before the server. change gets each real answer, and writes what the command sees.
func (u *agentUser) behind(change func(r *http.Request, answer *httptest.ResponseRecorder)) {
	target, err := url.Parse(u.server.URL)
	require.NoError(u.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	u.url = servertest.Upstream(u.t, func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		proxy.ServeHTTP(answer, r)
		change(r, answer)
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Bytes())
	})
}

func (r result) each(path, field string) []string {
	return (&servertest.Reply{Body: r.out}).Each(path, field)
}
