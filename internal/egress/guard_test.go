package egress_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/egress"
)

func guard(t *testing.T, allow ...string) *egress.Guard {
	t.Helper()
	g, err := egress.Parse(allow)
	require.NoError(t, err)
	return g
}

// check judges an address and connects to nothing.
func check(g *egress.Guard, addr string) error {
	return g.Check(addr, netip.AddrPortFrom(netip.MustParseAddr(addr), 80))
}

func TestRestrictedAddressesAreRefusedWithTheirFix(t *testing.T) {
	for kind, addresses := range map[string]string{
		"loopback":          "127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::",
		"private":           "10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 fd12::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:c0a8:101::1",
		"link-local":        "169.254.1.1 fe80::1 fe80::1%eth0 64:ff9b::a9fe:101",
		"carrier-grade NAT": "100.64.0.1 100.127.255.255",
		"unspecified":       "0.0.0.0 0.1.2.3 :: ::ffff:0.0.0.0",
		"multicast":         "224.0.0.1 ff02::1",
		"Teredo":            "2001::1",
		"reserved":          "255.255.255.255 198.18.0.1 192.0.0.8 ::7f00:1 ::ffff:0:7f00:1 64:ff9b:1::1 fec0::1",
	} {
		for addr := range strings.FieldsSeq(addresses) {
			var blocked *egress.BlockedError
			require.ErrorAs(t, check(guard(t), addr), &blocked, addr)
			require.ErrorContains(t, blocked, kind+" address", addr)
			require.ErrorContains(t, blocked, "--allow-egress "+blocked.Destination)
			require.NoError(t, check(guard(t, blocked.Destination), addr))
		}
	}
}

func TestPublicAddressesNeedNoRule(t *testing.T) {
	for addr := range strings.FieldsSeq("203.0.113.7 172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 " +
		"2001:db8::1 ::ffff:203.0.113.7 64:ff9b::cb00:7107 2002:cb00:7107::1") {
		require.NoError(t, check(guard(t), addr), addr)
	}
}

func TestRulesAllowOnlyWhatTheyName(t *testing.T) {
	g := guard(t, " 10.1.2.3/16, 192.168.0.5:8080,", "Billing.Corp.", "wiki.corp:443", "[fd00::1]", "::ffff:172.16.0.0/112")
	for _, c := range []struct {
		host, target string
		allowed      bool
	}{
		{"any.corp", "10.1.200.1:22", true},
		{"any.corp", "[64:ff9b::a01:1]:22", true},
		{"any.corp", "10.2.0.1:22", false},
		{"any.corp", "192.168.0.5:8080", true},
		{"any.corp", "192.168.0.5:8081", false},
		{"BILLING.corp", "10.9.9.9:1", true},
		{"x.billing.corp", "10.9.9.9:1", false},
		{"wiki.corp", "10.9.9.9:443", true},
		{"wiki.corp", "10.9.9.9:80", false},
		{"any.corp", "[fd00::1]:80", true},
		{"any.corp", "[fd00::2]:80", false},
		{"any.corp", "172.16.9.9:80", true},
	} {
		require.Equal(t, c.allowed, g.Check(c.host, netip.MustParseAddrPort(c.target)) == nil, c)
	}
}

func TestMistypedRulesAreNamed(t *testing.T) {
	for entry, cause := range map[string]string{
		"http://wiki.corp": "not a URL", "10.0.0.0/33": "not a range", "10.0.0.256": "an address", "10.0.1": "an address",
		"*.corp": "no wildcards", "wiki.corp:0": "port", "wiki.corp:http": "port", ":80": "host name", "a b": "host name",
	} {
		_, err := egress.Parse([]string{entry})
		require.ErrorContains(t, err, entry)
		require.ErrorContains(t, err, cause)
	}
}

func TestConnectionsAndRedirectsAreGuarded(t *testing.T) {
	var hits atomic.Int32
	inner := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer inner.Close()
	outer := httptest.NewServer(http.RedirectHandler(inner.URL, http.StatusTemporaryRedirect))
	defer outer.Close()
	get := func(url string, allow ...string) error {
		response, err := guard(t, allow...).Client().Get(url)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	byName := strings.Replace(inner.URL, "127.0.0.1", "localhost", 1)

	require.ErrorContains(t, get(inner.URL), "--allow-egress "+inner.Listener.Addr().String())
	require.ErrorContains(t, get(byName), "--allow-egress localhost:")
	require.ErrorContains(t, get(outer.URL, outer.Listener.Addr().String()), "--allow-egress "+inner.Listener.Addr().String())
	require.Zero(t, hits.Load())

	require.NoError(t, get(byName, "localhost"))
	require.NoError(t, get(outer.URL, "127.0.0.0/8"))
	require.EqualValues(t, 2, hits.Load())
	require.Nil(t, guard(t).Transport().Proxy)
}
