package egress

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// Foresee returns a *BlockedError if every connection to a URL would be refused now. It connects to nothing, and
// is only an early word: a name that does not resolve passes, and each connection is still checked.
func (g *Guard) Foresee(ctx context.Context, address *url.URL) (blocked error) {
	host := address.Hostname()
	port, err := strconv.ParseUint(cmp.Or(address.Port(), usualPorts[address.Scheme]), 10, 16)
	if err != nil || strings.HasSuffix(canonicalHost(host), ".invalid") { // RFC 6761: it never resolves.
		return nil
	}
	resolved, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	for _, addr := range resolved {
		if blocked = g.Check(host, netip.AddrPortFrom(addr, uint16(port))); blocked == nil {
			break
		}
	}
	return blocked
}
