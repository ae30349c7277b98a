package e2e

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/notify"
	st "skillyard/internal/servertest"
)

func TestMailIsSentOnlyIfItsChangeCommitsAndIsTriedAgain(t *testing.T) {
	box := st.NewMailbox(t)
	box.Busy.Store(1)
	a := st.Start(t, box.Serve).Running.App
	require.Error(t, a.Change(t.Context(), authz.System(), func(ch *core.Change) error {
		require.NoError(t, ch.Mail(notify.Mail{Subject: "Never", Text: "x"}, "a@example.com"))
		return errors.New("undone")
	}))
	require.NoError(t, a.Change(t.Context(), authz.System(), func(ch *core.Change) error {
		file := notify.StoredFile{Name: "bill.csv", ContentType: "text/csv", Content: []byte("客服,1\r\n")}
		require.NoError(t, notify.StoreFile(ch.Tx, &file))
		mail := notify.Mail{Subject: "客服\r\nBcc: b@example.com", Text: "One\n.\nTwo", HTML: "<p>One</p>", FileIDs: []int64{file.ID}}
		return ch.Mail(mail, "a@example.com", "nobody@example.com")
	}))

	mail := box.Await("a@example.com", "客服 Bcc: b@example.com")
	require.Empty(t, mail.Header.Get("Bcc"))
	require.Equal(t, []string{"One\n.\nTwo", "<p>One</p>", "客服,1\r\n"}, []string{mail.Text, mail.HTML, string(mail.Files["bill.csv"])})
	require.Len(t, box.All(), 1)
	require.Eventually(t, func() (givenUp bool) {
		return a.DB.Pool.QueryRow(t.Context(), `SELECT state = 'cancelled' FROM river_job WHERE args->>'to' LIKE 'nobody%'`).Scan(&givenUp) == nil && givenUp
	}, time.Minute, 20*time.Millisecond)
}

func TestPromise10_RacingReplicasRunAJobOnceAndCatchUp(t *testing.T) {
	moved := clock.At(time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC))
	first := st.Start(t, func(setup *st.Setup) { setup.Clock = moved })
	replicas := []*st.Server{first, first.Replica()}
	daily := func(_ context.Context, after time.Time) (time.Time, error) { return after.AddDate(0, 0, 1), nil }
	var runs atomic.Int64
	race := func(outcome error) int64 {
		var racing sync.WaitGroup
		for i := range 8 {
			racing.Go(func() {
				_ = replicas[i%2].Running.App.Operations.RunOnce(t.Context(), "count", daily, func(context.Context) error {
					runs.Add(1)
					return outcome
				})
			})
		}
		racing.Wait()
		return runs.Swap(0)
	}
	require.EqualValues(t, 1, race(nil))
	require.Zero(t, race(nil))
	moved.Set(moved.Now().AddDate(0, 0, 5))
	require.EqualValues(t, 1, race(errors.New("broken")))
	require.Zero(t, race(nil))
	moved.Set(moved.Now().Add(time.Minute))
	require.EqualValues(t, 1, race(nil), "a failed run is tried again")
}

func TestSharedJobsThatFallDueTogetherLeaveConnectionsForTheirWork(t *testing.T) {
	a := st.Start(t).Running.App
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	never := func(_ context.Context, after time.Time) (time.Time, error) { return after.AddDate(1, 0, 0), nil }
	var jobs errgroup.Group
	for i := range 2 * a.DB.Pool.Config().MaxConns {
		jobs.Go(func() error {
			return a.Operations.RunOnce(ctx, fmt.Sprint("job ", i), never, func(ctx context.Context) error {
				time.Sleep(50 * time.Millisecond)
				return a.DB.Pool.Ping(ctx)
			})
		})
	}
	require.NoError(t, jobs.Wait())
}
