// Package servertest runs whole servers for tests, and talks to them as a user would.
package servertest

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/config"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/server"
)

// AdminToken is the administrator's token on every test server that has one.
const AdminToken = "a-token-for-tests-only-0123456789abcdef"

// Setup is how a test server starts. By default it has a database of its own, AdminToken, the
// real clock, and leave to reach IPv4 loopback.
type Setup struct {
	config.Server
	Clock clock.Clock
}

// Server is a server in the test's own process. Its Client is the administrator.
type Server struct {
	*Client
	Running *server.Server
	Setup   Setup
	// Printed is what it told the operator at start.
	Printed string
}

// Start runs a server until the test ends.
func Start(t testing.TB, changes ...func(*Setup)) *Server {
	t.Helper()
	setup := Setup{Server: config.Defaults(), Clock: clock.System{}}
	setup.Listen, setup.Data, setup.AdminToken, setup.AllowEgress = "127.0.0.1:0", t.TempDir(), AdminToken, []string{"127.0.0.1/32"}
	setup.PackageIndex = "none"
	for _, change := range changes {
		change(&setup)
	}
	if setup.DatabaseURL == "" {
		setup.DatabaseURL = dbtest.MigratedURL(t)
	}
	var printed bytes.Buffer
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	running, err := server.Start(t.Context(), setup.Server, server.Options{Log: log, Clock: setup.Clock, Out: &printed})
	require.NoError(t, err)
	t.Cleanup(running.Stop)
	return &Server{Client: NewClient(t, running.URL, setup.AdminToken), Running: running, Setup: setup, Printed: printed.String()}
}

// Replica runs another server on the same database, with a data folder of its own.
func (s *Server) Replica() *Server {
	s.t.Helper()
	return Start(s.t, func(setup *Setup) {
		data := setup.Data
		*setup = s.Setup
		setup.Data = data
	})
}
