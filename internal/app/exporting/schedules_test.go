package exporting_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/exporting"
	"skillyard/internal/authz"
	st "skillyard/internal/servertest"
)

const schedules, files = "/billing/export-schedules", "/billing/export-files"

func (b *books) deliver(schedule, month string) {
	id, err := strconv.ParseInt(schedule, 10, 64)
	require.NoError(b.t, err)
	require.NoError(b.t, b.Running.App.Exporting.Deliver(b.t.Context(), exporting.Delivery{ScheduleID: id, Month: month}))
}

func TestACloseMailsEachScheduledExportOnce(t *testing.T) {
	t.Parallel()
	box := st.NewMailbox(t)
	box.Busy.Store(1)
	b := newBooks(t, box.Serve)
	wanted := st.Object{"format": "csv", "group": "team", "recipients": []string{"Books@example.com", "books@example.com"}}
	id := b.finance.Post(schedules, wanted).Want(http.StatusCreated).At("id")
	b.finance.Post(schedules, wanted).WantError(http.StatusConflict, "CONFLICT")
	b.finance.Post(schedules, st.Object{"format": "csv", "recipients": []string{"books"}}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	require.Equal(t, "export.schedule", b.Get("/audit?limit=1").At("items.0.action"))
	b.withHistory()

	const name = "skillyard-charges-2026-02-by-team.csv"
	mail := box.Await("books@example.com", "February 2026")
	require.Equal(t, b.export("month=2026-02&group=team"), string(mail.Files[name]))
	b.deliver(id, "2026-02")
	var queued int64
	require.NoError(t, b.Running.App.DB.Read(t.Context()).Table("river_job").Where("kind = 'mail' AND args ->> 'to' = 'books@example.com'").Count(&queued).Error)
	require.EqualValues(t, 1, queued)

	b.finance.Do(http.MethodDelete, schedules+"/"+id, nil).Want(http.StatusNoContent)
	b.deliver(id, "2026-02")
	kept := b.finance.Get(files)
	require.Equal(t, []string{name}, kept.Each("items", "name"))
	require.Equal(t, string(mail.Files[name]), b.finance.Get(files+"/"+kept.At("items.0.id")).Body)
}

func TestWithoutAMailServerFilesStayInThePortal(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.finance.Post(schedules, st.Object{"format": "pdf", "team": "buyer", "recipients": []string{"books@example.com"}}).Want(http.StatusCreated)
	b.withHistory()
	require.Eventually(t, func() bool { return len(b.finance.Get(files).Each("items", "id")) == 1 }, time.Minute, 50*time.Millisecond)
	require.Contains(t, st.PDFText(t, b.finance.Get(files+"/1").Body), "S-000001")
}

func TestTooManyRowsGetAClearAnswer(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.exec(`INSERT INTO ledger_days SELECT 1, '2026-02-27', 2, 1, 1, 0, 'charge', n::text, 1, 1, 1 FROM generate_series(1, 5001) n`)
	refused := b.Get("/billing/export?format=pdf&group=detail").WantError(http.StatusRequestEntityTooLarge, "TOO_LARGE").At("error_message")
	require.Contains(t, refused, "holds 5000 rows, and this export has 5001")

	b.deliver(b.Post(schedules, st.Object{"format": "pdf", "group": "detail"}).At("id"), "2026-02")
	require.Equal(t, refused, b.Get(files).At("items.0.problem"))
	b.Get(files+"/1").WantError(http.StatusNotFound, "NOT_FOUND")
	require.Contains(t, b.finance.Get("/notifications").Body, "too large")
}

func TestUnreadExportsHoldNoConnection(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	for range 2 * b.Running.App.DB.Pool.Config().MaxConns {
		file, err := b.Running.App.Exporting.Export(t.Context(), authz.System(), exporting.Request{})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, file.Close()) })
	}
	require.Equal(t, "10.00", b.Balance("buyer", "available"))
	left, err := filepath.Glob(b.Setup.Data + string(os.PathSeparator) + "export-*")
	require.NoError(t, err)
	require.Empty(t, left)
}
