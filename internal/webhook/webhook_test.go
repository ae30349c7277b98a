package webhook

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/egress"
)

func TestSignGivesTheStandardsOwnExample(t *testing.T) {
	signature, err := Sign("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek", time.Unix(1614265330, 0), []byte(`{"test": 2432232314}`))
	require.NoError(t, err)
	require.Equal(t, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=", signature)
}

func TestSendTellsWhatIsWorthAnotherTry(t *testing.T) {
	var requests atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.Header().Set("Location", "/204")
		w.WriteHeader(status)
	}))
	defer receiver.Close()
	send := func(guard *egress.Guard, path string) Result {
		return NewSender(guard).Send(t.Context(), Endpoint{receiver.URL + path, NewSecret()}, "msg_1", time.Unix(1, 0), []byte("{}"))
	}

	blocked := send(&egress.Guard{}, "/204")
	require.Equal(t, Result{Final: true, Words: blocked.Words}, blocked)
	require.Contains(t, blocked.Words, "--allow-egress "+receiver.Listener.Addr().String())
	require.Zero(t, requests.Load())

	allowed, err := egress.Parse([]string{receiver.Listener.Addr().String()})
	require.NoError(t, err)
	for path, want := range map[string]Result{
		"/204": {true, true, "204 No Content"},
		"/307": {false, false, "307 Temporary Redirect: redirects are not followed"},
		"/401": {false, false, "401 Unauthorized"},
		"/410": {false, true, "410 Gone"},
		"/503": {false, false, "503 Service Unavailable"},
	} {
		require.Equal(t, want, send(allowed, path))
	}
	require.EqualValues(t, 5, requests.Load())
}

func TestAFailureDoesNotGiveAwayTheAddress(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer receiver.Close()
	allowed, err := egress.Parse([]string{receiver.Listener.Addr().String()})
	require.NoError(t, err)
	result := NewSender(allowed).Send(t.Context(), Endpoint{receiver.URL + "/hidden", NewSecret()}, "msg_1", time.Unix(1, 0), nil)
	require.False(t, result.Delivered || result.Final)
	require.NotEmpty(t, result.Words)
	require.NotContains(t, result.Words, "hidden")
}

func TestCheckJudgesAnAddressWithoutConnecting(t *testing.T) {
	sender := NewSender(&egress.Guard{})
	for address, want := range map[string]string{
		"hooks.example.com/a":      "https://",
		"ftp://example.com":        "https://",
		"https:///a":               "https://",
		"https://example.com:0":    "a port",
		"http://example.com:65536": "a port",
		"http://10.1.2.3/a":        "10.1.2.3:80 is a private",
		"https://[::1]/a":          "[::1]:443 is a loopback",
	} {
		_, err := sender.Check(address)
		require.ErrorContains(t, err, want, address)
	}
	host, err := sender.Check("HTTPS://user:password@example.com:8443/a?b")
	require.NoError(t, err)
	require.Equal(t, "example.com:8443", host)
}

func TestSlackShowsATitleAsText(t *testing.T) {
	body, err := json.Marshal(Slack("<!channel> *a* & <https://example.com|b>", "https://yard.example/a|b>"))
	require.NoError(t, err)
	const title, link = "&lt;!channel&gt; *a* &amp; &lt;https://example.com|b&gt;", "https://yard.example/a%7Cb&gt;"
	require.JSONEq(t, `{"text": "`+title+`\n`+link+`", "mrkdwn": false, "unfurl_links": false, "unfurl_media": false, "blocks": [
		{"type": "section", "text": {"type": "plain_text", "text": "`+title+`", "emoji": false}},
		{"type": "context", "elements": [{"type": "mrkdwn", "text": "<`+link+`|Open in Skillyard>", "verbatim": true}]}]}`, string(body))
	require.Less(t, len(Slack(strings.Repeat("&", 5000), "").(map[string]any)["text"].(string)), 3000)
}
