package httpskill

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

func TestRedirectsKeepTheInputAndKeepSecretsAtHome(t *testing.T) {
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "%s %q %q ", r.Method, r.Header.Get("Authorization"), r.Referer())
		echo(w, r)
	})
	home := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "s3cret-word":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/run":
			http.Redirect(w, r, "http://"+r.Host+"/run/", http.StatusPermanentRedirect)
		default:
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		}
	})
	attempt := attemptAt(withSecrets(home))
	require.Equal(t, `POST "" "" `+input, string(runnerFor(t, home, elsewhere).Run(t.Context(), attempt).Data))

	blocked := runnerFor(t, home).Run(t.Context(), attempt)
	requireError(t, blocked, gateway.NotSent, fault.SkillFailed, "--allow-egress "+elsewhere.Listener.Addr().String())
}

func TestRedirectsThatAreNotFollowed(t *testing.T) {
	for _, c := range []struct {
		status          int
		location, words string
	}{
		{301, "/next", "307 or 308"}, {302, "/next", "307 or 308"}, {303, "/next", "307 or 308"},
		{307, "/again", "more than 5 times"}, {307, "", "not an http"}, {308, "mailto:s3cret", "not an http"},
	} {
		requireError(t, runAgainst(t, answer(c.status, "", "Location", c.location)), gateway.Failed, fault.SkillFailed, c.words)
	}
}

func TestNoRedirectOutOfTLS(t *testing.T) {
	plain := serve(t, echo)
	secure := httptest.NewTLSServer(answer(307, "", "Location", plain.URL))
	defer secure.Close()
	runner := runnerFor(t, plain, secure)
	runner.transport.TLSClientConfig = secure.Client().Transport.(*http.Transport).TLSClientConfig
	requireError(t, runner.Run(t.Context(), attemptAt(secure.URL)), gateway.Failed, fault.SkillFailed, "unencrypted")
}
