package origin_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/origin"
)

type files = map[string]string

var usual = origin.LimitsFor(1 << 20)

func with(change func(*origin.Limits)) origin.Limits {
	limits := usual
	change(&limits)
	return limits
}

func allowing(t *testing.T, destinations ...string) *egress.Guard {
	guard, err := egress.Parse(destinations)
	require.NoError(t, err)
	return guard
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// fetch also checks that Revision agrees with the snapshot.
func fetch(t *testing.T, from origin.Origin) (snapshot origin.Snapshot, kept, leftOut files) {
	t.Helper()
	snapshot, err := from.Fetch(t.Context())
	require.NoError(t, err)
	require.Equal(t, snapshot.Revision, revision(t, from))
	kept, leftOut = files{}, files{}
	for name, content := range snapshot.Files {
		kept[name] = string(content)
	}
	for _, left := range snapshot.LeftOut {
		leftOut[left.Path] = left.Reason
	}
	return snapshot, kept, leftOut
}

func revision(t *testing.T, from origin.Origin) string {
	t.Helper()
	revision, err := from.Revision(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, revision)
	return revision
}

// refused returns the whole text of the error, which must be a fault with that code and those words.
func refused(t *testing.T, from origin.Origin, code fault.Code, words string) string {
	t.Helper()
	snapshot, err := from.Fetch(t.Context())
	require.Error(t, err)
	require.Contains(t, fault.From(err).Message, words, "%v", err)
	require.Equal(t, code, fault.From(err).Code)
	require.Zero(t, snapshot)
	return err.Error()
}

func requireField(t *testing.T, field string, err error) {
	t.Helper()
	require.Error(t, err)
	require.Equal(t, "/"+field, fault.From(err).Details[0].Path, "%v", err)
}
