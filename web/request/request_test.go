package request

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"
)

func TestOnlyATrustedProxyNamesTheClient(t *testing.T) {
	e := echo.New()
	e.Pre(BehindProxies([]netip.Prefix{netip.MustParsePrefix("192.0.2.0/28")}))
	e.GET("/", func(c echo.Context) error { return c.String(http.StatusOK, Address(c.Request())) })
	for peer, want := range map[string]string{"192.0.2.1:1": "203.0.113.9", "192.0.2.99:1": "192.0.2.99", "127.0.0.1:1": "127.0.0.1"} {
		r, w := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		r.RemoteAddr = peer
		require.False(t, Forwarded(r))
		r.Header.Set("X-Forwarded-For", "198.51.100.1, 203.0.113.9")
		require.True(t, Forwarded(r))
		e.ServeHTTP(w, r)
		require.Equal(t, want, w.Body.String())
	}
}
