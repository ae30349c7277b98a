package importing

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/core"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/egress"
	"skillyard/internal/fault"
)

func TestABlockedAddressIsNamedAtTheImport(t *testing.T) {
	guard, err := egress.Parse([]string{"127.0.0.1:8001"})
	require.NoError(t, err)
	s := New(&core.Core{DB: dbtest.Open(t)}, Config{Guard: guard})
	document := []byte(`
openapi: 3.0.3
info: {title: Pets, version: "1"}
servers: [{url: "http://127.0.0.1:8001"}]
paths:
  /pets: {get: {}}
  /admin: {servers: [{url: "https://127.0.0.1"}], get: {}}`)

	reading, _, err := s.read(t.Context(), 1, Origin{Document: document})
	require.NoError(t, err)
	require.Len(t, reading.Candidates, 2)
	require.NotContains(t, fmt.Sprint(reading.Candidates[0].Notes), "--allow-egress")
	require.Contains(t, fmt.Sprint(reading.Candidates[1].Notes), "--allow-egress 127.0.0.1:443")

	for _, server := range []string{"127.0.0.1:8002", "localhost:8002", "[::1]:8001"} {
		_, _, err = s.read(t.Context(), 1, Origin{Document: document, BaseURL: "http://" + server + "/v1"})
		require.ErrorContains(t, err, "--allow-egress "+server)
		require.Equal(t, "/base_url", fault.From(err).Details[0].Path)
	}
	for _, base := range []string{"http://localhost:8001", "https://pets.invalid"} {
		reading, _, err = s.read(t.Context(), 1, Origin{Document: document, BaseURL: base})
		require.NoError(t, err)
		require.Len(t, reading.Candidates, 2)
	}
}
