package e2e

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
	st "skillyard/internal/servertest"
	"skillyard/internal/vault"
	"skillyard/internal/webhook"
)

func TestMessagesGoOutByMailAndSignedWebhook(t *testing.T) {
	const hooks = "/teams/maker/webhooks"
	type post struct {
		header http.Header
		body   []byte
	}
	var status atomic.Int64
	posts := make(chan post, 20)
	receiver := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(int(max(status.Swap(0), http.StatusOK)))
		posts <- post{r.Header, body}
	})
	received := func() (p post) {
		select {
		case p = <-posts:
		case <-time.After(time.Minute):
			require.Fail(t, "the webhook got nothing")
		}
		return p
	}
	box := st.NewMailbox(t)
	s := st.Start(t, box.Serve)
	s.Team("maker")
	owner, maintainer := s.Member("maker", "owner"), s.Member("maker", "maintainer")
	maintainer.Do(http.MethodPut, "/notifications/mail", st.Object{"topics": []string{"nonsense"}}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	maintainer.Do(http.MethodPut, "/notifications/mail", st.Object{"topics": []string{"billing"}}).Want(http.StatusOK)
	added := owner.Post(hooks, st.Object{"name": "on call", "url": receiver + "/hidden"}).Want(http.StatusCreated)
	hook := hooks + "/" + added.At("id")
	tell := func(kind, title string, outcome error) {
		err := s.Running.App.Change(t.Context(), authz.System(), func(ch *core.Change) error {
			team, err := identity.TeamBySlug(ch.Tx, "maker")
			return errors.Join(err, ch.NotifyTeam(team.ID, authz.Release, notify.Message{Kind: kind, Title: title, Link: "/inbox"}), outcome)
		})
		require.ErrorIs(t, err, outcome)
	}

	status.Store(http.StatusServiceUnavailable)
	tell("alert.fire", "Never", errors.New("undone"))
	tell("billing.grant", "Granted", nil)
	tell("release.withdrawn", "客服 <b>\nis down", nil)
	first, second := received(), received()
	require.Equal(t, first.header.Get("Webhook-Id"), second.header.Get("Webhook-Id"))
	sent, err := strconv.ParseInt(second.header.Get("Webhook-Timestamp"), 10, 64)
	require.NoError(t, err)
	signature, err := webhook.Sign(added.At("secret"), second.header.Get("Webhook-Id"), time.Unix(sent, 0), second.body)
	require.NoError(t, err)
	require.Equal(t, signature, second.header.Get("Webhook-Signature"))
	require.Regexp(t, `^{"type":"release.withdrawn",.*"team":"maker","topic":"alerts","title":"客服 `, string(second.body))
	require.Eventually(t, func() bool { return owner.Get(hooks).At("items.0.last_delivery.state") == "delivered" }, time.Minute, 20*time.Millisecond)
	require.Equal(t, []string{"2"}, owner.Get(hook+"/deliveries").Each("items", "attempts"))

	require.Contains(t, box.Await("owner@maker.example", "客服 <b> is down").Text, s.URL+"/inbox\n")
	box.Await("maintainer@maker.example", "Granted")
	require.Len(t, box.All(), 2)
	for _, path := range []string{hooks, "/audit"} {
		require.NotRegexp(t, "hidden|whsec_", s.Get(path).Want(http.StatusOK).Body)
	}

	// What was given up shows among the jobs, and can be tried again.
	status.Store(http.StatusGone)
	owner.Do(http.MethodPatch, hook, st.Object{"format": "slack"}).Want(http.StatusOK)
	tell("alert.fire", "<!channel>", nil)
	require.NotContains(t, string(received().body), `\u003c!channel`)
	require.Eventually(t, func() bool { return slices.Contains(s.Get("/jobs").Each("queue", "given_up"), "1") }, time.Minute, 20*time.Millisecond)
	failing := s.Get("/jobs/failing")
	require.Regexp(t, "^the webhook to .*: 410 Gone$", failing.At("items.0.error"))
	s.Post("/jobs/failing/"+failing.At("items.0.id")+"/retry", nil).Want(http.StatusNoContent)
	require.Contains(t, string(received().body), `"blocks"`)

	owner.Do(http.MethodPatch, hook, st.Object{"paused": true}).Want(http.StatusOK)
	tell("alert.fire", "Paused", nil)
	require.Len(t, owner.Get(hook+"/deliveries").Each("items", "id"), 2)

	// The old key can be dropped after a rotation.
	key := base64.StdEncoding.EncodeToString(vault.NewKey())
	with := func(data string) *st.Server {
		return st.Start(t, func(setup *st.Setup) {
			setup.DatabaseURL, setup.Data, setup.SecretKey = s.Setup.DatabaseURL, data, []string{key}
		})
	}
	newKeyOnly := with(t.TempDir())
	require.Contains(t, newKeyOnly.Post(hook+"/test", nil).At("result"), "--secret-key")
	require.Equal(t, "1", with(s.Setup.Data).Post("/secrets/rotate", nil).At("resealed"))
	require.Equal(t, "200 OK", newKeyOnly.Post(hook+"/test", nil).At("result"))

	s.Team("elsewhere")
	s.Post("/teams/elsewhere/webhooks/"+added.At("id")+"/test", nil).WantError(http.StatusNotFound, "NOT_FOUND")
	owner.Do(http.MethodDelete, hook, nil).Want(http.StatusNoContent)
	require.Empty(t, owner.Get(hooks).Each("items", "id"))
}

func TestJobsShowEachReplicasRunsAndFailures(t *testing.T) {
	s := st.Start(t)
	here, there := s.Running.App.Operations, s.Replica().Running.App.Operations
	outcome := errors.New("broken")
	require.NoError(t, here.Track("zap", time.Hour, func(context.Context) error { return nil })(t.Context()))
	run := there.Track("zap", time.Hour, func(context.Context) error { return outcome })
	require.Error(t, errors.Join(run(t.Context()), run(t.Context())))
	// The replica's own report may be on its way, and older.
	require.Eventually(t, func() bool {
		return there.Report(t.Context()) == nil && s.Get("/jobs").At("items.0.name") == "zap"
	}, time.Minute, 20*time.Millisecond)

	outcome = nil
	require.NoError(t, run(t.Context()))
	require.NoError(t, there.Report(t.Context()))
	jobs, err := here.Jobs(t.Context(), authz.System())
	require.NoError(t, err)
	zap := jobs[len(jobs)-1]
	require.Equal(t, []any{"zap", int64(2), "broken", false}, []any{zap.Name, zap.Failures, zap.LastError, zap.Failing()})
	require.Len(t, zap.Runs, 2)
	require.Equal(t, time.Hour, zap.Runs[1].NextAt.Sub(zap.Runs[1].LastAt))
	require.Eventually(t, func() bool { return slices.Contains(s.Get("/jobs").Each("items", "shared"), "true") }, time.Minute, 20*time.Millisecond)
}
