package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/servertest"
)

func TestFinanceExportsAndSchedulesWithoutScripts(t *testing.T) {
	now := clock.At(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	s := servertest.Start(t, func(setup *servertest.Setup) { setup.Clock = now })
	s.Market(servertest.HTTPSpec("echo", servertest.Upstream(t, servertest.Echo), ""), "", "10").Invoke("echo", object{}).Want(http.StatusOK)
	s.Person("finance@example.com", "finance")
	finance := browserOf(t, s, "finance@example.com")
	const exports = "/billing/exports"

	for _, path := range []string{exports, "/teams/buyer" + exports} {
		file := finance.post(path, "from", "2026-03-09", "to", "2026-03-10", "format", "csv", "group", "skill")
		require.Contains(t, file.Header.Get("Content-Disposition"), "by-skill.csv")
		require.Contains(t, file.HTML, ",1,0,1,0.02,USD")
		refused := finance.post(path, "from", "2026-03-09", "to", "2026-03-08")
		require.Contains(t, refused.HTML, "is before the first")
		require.Contains(t, refused.HTML, `value="2026-03-09"`)
	}

	require.Contains(t, finance.post(exports+"/accounts", "expense", "6420", "revenue", "").HTML, `aria-invalid="true"`)
	require.Contains(t, finance.post(exports+"/accounts", "expense", "6420", "revenue", "4810", "adjustments", "6490").HTML, "are saved")
	require.Contains(t, finance.get("/billing/export?format=journal").HTML, ",6420,")

	require.Contains(t, finance.post(exports+"/schedules", "format", "pdf", "recipients", "books").HTML, "is not a mail address")
	scheduled := finance.post(exports+"/schedules", "format", "pdf", "recipients", "b@example.com; a@example.com")
	require.Contains(t, scheduled.HTML, "a@example.com, b@example.com")
	require.Contains(t, scheduled.HTML, "no mail server is set")
	require.Contains(t, finance.post(scheduled.find(`action="([^"]*/stop)"`)[0]).HTML, "Nothing is scheduled")
}
