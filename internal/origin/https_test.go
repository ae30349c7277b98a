package origin_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/origin"
	"skillyard/internal/origin/origintest"
)

// serveTLS speaks HTTP/2, as Git hosts do. Go reads SSL_CERT_FILE once, and all test servers share a certificate.
func serveTLS(t *testing.T, handler http.Handler) string {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	authority := filepath.Join(t.TempDir(), "authority.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	t.Setenv("SSL_CERT_FILE", authority)
	return server.URL
}

func TestGitIsReadOverHTTPS(t *testing.T) {
	server := origintest.StartGit(t, "sesame")
	commit := server.Commit(files{"a/skill.yaml": "one"})
	backend, err := url.Parse(server.URL)
	require.NoError(t, err)
	address := serveTLS(t, httputil.NewSingleHostReverseProxy(backend))

	snapshot, kept, _ := fetch(t, repository(t, origin.GitConfig{URL: address, Token: "sesame"}, usual))
	require.Equal(t, commit, snapshot.Commit)
	require.Equal(t, files{"a/skill.yaml": "one"}, kept)

	misnamed := strings.Replace(address, "127.0.0.1", "localhost", 1)
	refused(t, repository(t, origin.GitConfig{URL: misnamed, Token: "sesame"}, usual), fault.Unavailable, "certificate")
}

func TestS3IsReadOverHTTPS(t *testing.T) {
	server := origintest.StartS3(t)
	server.Put(files{"a/skill.yaml": "one"})
	_, kept, _ := fetch(t, bucket(t, server, usual, func(c *origin.S3Config) { c.Endpoint = serveTLS(t, server.Handler) }))
	require.Equal(t, files{"a/skill.yaml": "one"}, kept)
}
