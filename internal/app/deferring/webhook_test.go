package deferring_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

const signingKey = "thirty-two bytes for tests only!"

// receiver answers with those statuses in turn, and then with the last.
func receiver(t *testing.T, statuses ...int) (url string, posts chan *st.Reply) {
	posts = make(chan *st.Reply, 20)
	var tries atomic.Int32
	return st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- &st.Reply{Header: r.Header, Body: string(body)}
		w.WriteHeader(statuses[min(int(tries.Add(1)), len(statuses))-1])
	}), posts
}

func withWebhook(call st.Object, url string) st.Object {
	call["webhook"] = st.Object{"url": url, "secret": "whsec_" + base64.StdEncoding.EncodeToString([]byte(signingKey))}
	return call
}

func TestAWebhookIsSignedAndTriedUntilItIsTaken(t *testing.T) {
	m := newMarket(t, "")
	url, posts := receiver(t, http.StatusServiceUnavailable, http.StatusOK)
	id := m.start(withWebhook(do("echo"), url+"/private-path"))
	for range 2 {
		post := next(t, posts)
		mac := hmac.New(sha256.New, []byte(signingKey))
		mac.Write([]byte("call_" + id + "." + post.Header.Get("Webhook-Timestamp") + "." + post.Body))
		require.Equal(t, "call_"+id, post.Header.Get("Webhook-Id"))
		require.Equal(t, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)), post.Header.Get("Webhook-Signature"))
		require.Equal(t, []string{"call.ended", "success", "echo", id, "0.02"},
			fields(post, "type", "data.status", "data.data.do", "data.metadata.call_id", "data.metadata.cost"))
	}
	call := m.until(id, "webhook.status", "delivered")
	require.Equal(t, []string{"2", "200 OK"}, fields(call, "webhook.tries", "webhook.last_try"))
	require.NotContains(t, call.Body, "private-path")

	url, posts = receiver(t, http.StatusGone)
	id = m.start(withWebhook(do("wait"), url))
	m.agent.Post("/calls/"+id+"/cancel", nil).Want(http.StatusOK)
	require.Equal(t, []string{"error", "CANCELLED"}, fields(next(t, posts), "data.status", "data.error_code"))
	require.Equal(t, "1", m.until(id, "webhook.status", "failed").At("webhook.tries"))
	m.wantMoney("0.02", "0.00")
}

func TestAWebhookGoesOnlyWhereTheEgressRulesAllow(t *testing.T) {
	t.Parallel()
	forbidden, posts := receiver(t, http.StatusOK)
	redirecting := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, forbidden, http.StatusTemporaryRedirect)
	})
	m := &market{skill: newSkill(t), t: t}
	m.admin = st.Start(t, func(s *st.Setup) {
		s.AllowEgress = []string{strings.TrimPrefix(m.url, "http://"), strings.TrimPrefix(redirecting, "http://")}
	}).Client
	m.agent = m.admin.Market(st.HTTPSpec("work", m.url, ""), "", "1")

	for cause, call := range map[string]st.Object{
		"--allow-egress":  withWebhook(do("echo"), forbidden),
		"https://":        withWebhook(do("echo"), "hooks"),
		"for an async":    withWebhook(st.Object{}, redirecting),
		"/webhook/secret": {"async": true, "webhook": st.Object{"url": redirecting, "secret": "short"}},
	} {
		require.Contains(t, m.invoke(call).Want(http.StatusBadRequest).Body, cause)
	}
	m.wantMoney("0.00", "0.00")

	byName := m.start(withWebhook(do("echo"), strings.Replace(forbidden, "127.0.0.1", "localhost", 1)))
	require.Contains(t, m.until(byName, "webhook.status", "failed").At("webhook.last_try"), "may not reach")
	m.until(m.start(withWebhook(do("echo"), redirecting)), "webhook.last_try", "307 Temporary Redirect: redirects are not followed")
	require.Empty(t, posts)
}
