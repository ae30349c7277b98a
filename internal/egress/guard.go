// Package egress keeps connections made for users, such as to a skill's endpoint, off the server's
// own machine and networks, except where the operator allows them.
package egress

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	dialTimeout    = 10 * time.Second
	idleTimeout    = 90 * time.Second
	idlePerHost    = 256
	idleInAll      = 1024
	maxHeaderBytes = 64 << 10
)

// Guard decides which addresses may be connected to. The zero value allows only public ones.
type Guard struct{ rules []rule }

// BlockedError is a connection that the guard refused. Its text is safe to show to a user.
type BlockedError struct {
	// Destination is the host and port asked for, in the form that --allow-egress takes.
	Destination string
	kind        string
}

func (e *BlockedError) Error() string {
	return fmt.Sprintf("%s is %s address, which this server may not reach; an administrator can allow it with --allow-egress %s",
		e.Destination, e.kind, e.Destination)
}

// Parse makes a guard that also allows the given ranges (10.0.0.0/8), addresses and host names.
// An address or a name may have a port. A name is allowed whatever it resolves to.
func Parse(allow []string) (*Guard, error) {
	guard := &Guard{}
	for entry := range strings.SplitSeq(strings.Join(allow, ","), ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		r, err := parseRule(entry)
		if err != nil {
			return nil, fmt.Errorf("--allow-egress %q: %w", entry, err)
		}
		guard.rules = append(guard.rules, r)
	}
	return guard, nil
}

// Check returns a *BlockedError unless host, having resolved to target, may be connected to.
func (g *Guard) Check(host string, target netip.AddrPort) error {
	addr := plain(target.Addr())
	kind := restriction(destination(addr))
	if kind == "" {
		return nil
	}
	for _, r := range g.rules {
		if r.allows(host, addr, target.Port()) {
			return nil
		}
	}
	return &BlockedError{Destination: net.JoinHostPort(host, strconv.Itoa(int(target.Port()))), kind: kind}
}

// DialContext is net.Dialer's, guarded. Each address is checked as the socket is about to connect
// to it, so a name cannot resolve one way for the check and another for the connection.
func (g *Guard) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: dialTimeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(resolved)
		if err != nil {
			return err
		}
		return g.Check(host, target)
	}}
	return dialer.DialContext(ctx, network, address)
}

// Transport returns a new pool of guarded connections. It ignores the environment's proxy,
// which would connect on our behalf to places that the guard never sees.
func (g *Guard) Transport() *http.Transport {
	return &http.Transport{
		DialContext:            g.DialContext,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    dialTimeout,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConns:           idleInAll,
		MaxIdleConnsPerHost:    idlePerHost,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
}

// Client returns a client on a new Transport, which guards redirects too. Keep it for reuse.
func (g *Guard) Client() *http.Client { return &http.Client{Transport: g.Transport()} }
