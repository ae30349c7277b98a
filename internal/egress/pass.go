package egress

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"syscall"
)

const maxBlocked = 20

// LookUp finds a name's addresses, as net.Resolver's LookupNetIP does.
type LookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)

// Pass is one call's leave to reach the hosts that its skill declares, within a guard's limits. It
// notes what it refuses. It is safe for concurrent use.
type Pass struct {
	guard  *Guard
	lookUp LookUp
	rules  func() []rule

	mu sync.Mutex
	// answers has the addresses that the call was given for each name.
	answers map[string][]netip.Addr
	blocked []string
}

// Pass allows a manifest's egress entries, and the hosts named in settings: in a URL, in a DSN, as
// host:port, or bare under a name such as DB_HOST.
func (g *Guard) Pass(entries []string, settings map[string]string, lookUp LookUp) *Pass {
	return &Pass{
		guard: g, lookUp: lookUp,
		rules:   sync.OnceValue(func() []rule { return declaredRules(entries, settings) }),
		answers: map[string][]netip.Addr{"localhost": {netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}},
	}
}

// Blocked has a sentence for each thing refused so far, with how to allow it.
func (p *Pass) Blocked() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.blocked)
}

// Claims reports whether the skill declared target, or target is the Nameserver.
func (p *Pass) Claims(target netip.AddrPort) bool {
	return target == Nameserver || len(p.declaredAs(target)) > 0
}

// Dial connects to target, or returns an error that wraps EACCES.
func (p *Pass) Dial(ctx context.Context, target netip.AddrPort) (net.Conn, error) {
	if target == Nameserver {
		near, far := net.Pipe()
		go p.answerQueries(ctx, far)
		return near, nil
	}
	hosts := p.declaredAs(target)
	if len(hosts) == 0 {
		p.Undeclared(target)
		return nil, syscall.EACCES
	}
	if !slices.ContainsFunc(hosts, func(host string) bool { return p.guard.Check(host, target) == nil }) {
		p.Note(fmt.Sprintf("A connection was blocked: %v.", p.guard.Check(hosts[0], target)))
		return nil, syscall.EACCES
	}
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", target.String())
}

// Undeclared notes a connection to something that the skill did not declare.
func (p *Pass) Undeclared(target netip.AddrPort) {
	host := p.hostsAt(target.Addr())[0]
	destination := net.JoinHostPort(host, strconv.Itoa(int(target.Port())))
	sentence := fmt.Sprintf("A connection to %s was blocked: add it to security_policy.egress in the skill's manifest", destination)
	if p.guard.Check(host, target) != nil {
		sentence += ", and have an administrator allow it with --allow-egress " + destination
	}
	p.Note(sentence + ".")
}

// Datagram notes an attempt to use UDP: to send, or only to aim a socket.
func (p *Pass) Datagram(target netip.AddrPort, sent bool) {
	if named := len(p.hostsAt(target.Addr())) > 1; named && !sent {
		return // The C library aims a socket at each address of an answer, just to rank them.
	}
	if !target.Addr().IsLoopback() || p.Claims(target) {
		p.Note(fmt.Sprintf("UDP to %s was blocked: a skill can use only TCP.", target))
	}
}

// Note adds a sentence to Blocked, unless it is there already or there are many.
func (p *Pass) Note(sentence string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.blocked) < maxBlocked && !slices.Contains(p.blocked, sentence) {
		p.blocked = append(p.blocked, sentence)
	}
}

// declaredAs lists the ways in which the skill declared target.
func (p *Pass) declaredAs(target netip.AddrPort) []string {
	var hosts []string
	known := p.hostsAt(target.Addr())
	for _, r := range p.rules() {
		host := cmp.Or(r.host, target.Addr().String())
		if slices.Contains(known, host) && r.allows(host, target.Addr(), target.Port()) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// hostsAt lists the names that led the call to addr, and last the address itself.
func (p *Pass) hostsAt(addr netip.Addr) (hosts []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for host, addrs := range p.answers {
		if slices.Contains(addrs, addr) {
			hosts = append(hosts, host)
		}
	}
	slices.Sort(hosts)
	return append(hosts, addr.String())
}
