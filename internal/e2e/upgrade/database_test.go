package upgrade

import (
	"html"
	"log/slog"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	"skillyard/internal/server/backup"
	st "skillyard/internal/servertest"
	"skillyard/web"
)

func TestEachReleasesDatabaseMigratesAndWorks(t *testing.T) {
	t.Parallel()
	eachSnapshot(t, func(t *testing.T, folder string) {
		var known facts
		readJSON(t, filepath.Join(folder, factsFile), &known)
		installation := backup.Installation{Data: t.TempDir(), DatabaseURL: dbtest.URL(t), Log: slog.New(slog.DiscardHandler)}
		_, err := installation.Restore(t.Context(), filepath.Join(folder, backupFile), nil)
		require.NoError(t, err)
		s := st.Start(t, func(s *st.Setup) { s.Data, s.DatabaseURL = installation.Data, installation.DatabaseURL })

		require.Equal(t, known.Versions, versions(s.Client))
		for month, totals := range known.Charged {
			require.Equal(t, totals, charged(t, s.Client, month), month)
		}
		buyer := s.As(known.BuyerKey)
		require.Equal(t, "0.02", buyer.Get("/calls/"+known.CallID).Want(http.StatusOK).At("metadata.cost"))

		require.Equal(t, "true", buyer.Invoke(secretSkill, st.Object{}).Want(http.StatusOK).At("data.known"))
		require.Equal(t, []string{"0.04", "0.96"}, []string{s.Balance("buyer", "spent"), s.Balance("buyer", "available")})
		// Its allowance may have run out since.
		s.Grant("support", "1")
		s.As(known.DemoAgentKey).Invoke("loan_schedule", st.Object{"principal": "1200", "annual_rate_percent": 12, "months": 3}).Want(http.StatusOK)
		require.NotContains(t, s.Get("/secrets/keys").Each("items", "held"), "false")
		require.NotContains(t, s.Get("/teams/support/secrets").Want(http.StatusOK).Each("items", "unreadable"), "true")

		for _, path := range []string{"/ledger/verify", "/audit/verify"} {
			verdict := s.Get(path).Want(http.StatusOK)
			require.Equal(t, "true", verdict.At("ok"), verdict.Body)
		}
		openPages(t, s, known.DemoPassword)
	})
}

var linkPattern = regexp.MustCompile(`<a [^>]*href="(/[^"#]*)`)

// openPages follows the administrator's links to every skill's page, and to two of each other kind.
func openPages(t *testing.T, s *st.Server, password string) {
	session, err := s.Running.App.Accounts.SignIn(t.Context(), demoAdmin, password, "")
	require.NoError(t, err)
	router := web.New(s.Running.App, s.Setup.Server).(*echo.Echo)
	isPage := map[string]bool{}
	for _, route := range router.Routes() {
		isPage[route.Path] = isPage[route.Path] || route.Name == web.PageRoute
	}
	opened, seen := map[string]int{}, map[string]bool{"/": true}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		address, err := url.Parse(queue[0])
		require.NoError(t, err)
		found := router.NewContext(nil, nil)
		router.Router().Find(http.MethodGet, address.Path, found)
		route := found.Path()
		if !isPage[route] || opened[route] >= 2 && route != "/skills/:name" {
			continue
		}
		opened[route]++
		status, page := get(t, s.Client, queue[0], &http.Cookie{Name: "skillyard_session", Value: session})
		assert.Equal(t, http.StatusOK, status, queue[0])
		for _, link := range linkPattern.FindAllSubmatch(page, -1) {
			if to := html.UnescapeString(string(link[1])); !seen[to] {
				seen[to], queue = true, append(queue, to)
			}
		}
	}
	require.Greater(t, len(opened), 50, "kinds of page")
}
