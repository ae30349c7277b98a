package egress

import (
	"errors"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

// rule allows a range or a host name, on one port or, if port is 0, on all.
type rule struct {
	prefix netip.Prefix
	host   string
	port   uint16
}

// The last label starts with a letter, so that a mistyped address is not taken for a name.
var hostPattern = regexp.MustCompile(`^([a-z0-9_-]+\.)*[a-z_][a-z0-9_-]*$`)

func parseRule(entry string) (rule, error) {
	if strings.Contains(entry, "://") {
		return rule{}, errors.New("give the host, or host:port, not a URL")
	}
	if strings.Contains(entry, "/") {
		prefix, err := netip.ParsePrefix(entry)
		if err != nil {
			return rule{}, errors.New("it is not a range such as 10.0.0.0/8")
		}
		const mappingBits = 96
		if prefix.Addr().Is4In6() && prefix.Bits() >= mappingBits {
			prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappingBits)
		}
		return rule{prefix: prefix}, nil
	}
	var r rule
	if host, port, err := net.SplitHostPort(entry); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return rule{}, errors.New("a port is a number from 1 to 65535")
		}
		entry, r.port = host, uint16(number)
	}
	if addr, err := netip.ParseAddr(strings.Trim(entry, "[]")); err == nil {
		addr = plain(addr)
		r.prefix = netip.PrefixFrom(addr, addr.BitLen())
		return r, nil
	}
	if r.host = canonicalHost(entry); !hostPattern.MatchString(r.host) {
		return rule{}, errors.New("it is not a range, an address or a host name (there are no wildcards)")
	}
	return r, nil
}

func (r rule) allows(host string, addr netip.Addr, port uint16) bool {
	if r.port != 0 && r.port != port {
		return false
	}
	if r.host != "" {
		return r.host == canonicalHost(host)
	}
	return r.prefix.Contains(addr) || r.prefix.Contains(destination(addr))
}

func canonicalHost(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }
