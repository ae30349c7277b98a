package egress

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"

	"golang.org/x/net/dns/dnsmessage"
)

const (
	maxQueryBytes = 1024
	maxAnswers    = 32
)

// Nameserver is the address at which a Pass answers DNS queries, over TCP.
var Nameserver = netip.MustParseAddrPort("127.53.53.53:53")

func (p *Pass) answerQueries(ctx context.Context, conn net.Conn) {
	defer func() { _ = conn.Close() }()
	for {
		var size uint16
		if binary.Read(conn, binary.BigEndian, &size) != nil || size > maxQueryBytes {
			return
		}
		query := make([]byte, size)
		if _, err := io.ReadFull(conn, query); err != nil {
			return
		}
		reply, err := p.answer(ctx, query)
		if err != nil {
			return
		}
		if _, err := conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...)); err != nil { //nolint:gosec // maxAnswers keeps it short.
			return
		}
	}
}

func (p *Pass) answer(ctx context.Context, query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	var addrs []netip.Addr
	if question.Type == dnsmessage.TypeA || question.Type == dnsmessage.TypeAAAA {
		addrs, reply.RCode = p.resolve(ctx, canonicalHost(question.Name.String()))
	}
	for _, addr := range addrs {
		record := dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET}}
		switch {
		case addr.Is4() && question.Type == dnsmessage.TypeA:
			record.Body = &dnsmessage.AResource{A: addr.As4()}
		case addr.Is6() && question.Type == dnsmessage.TypeAAAA:
			record.Body = &dnsmessage.AAAAResource{AAAA: addr.As16()}
		default:
			continue
		}
		reply.Answers = append(reply.Answers, record)
	}
	return reply.Pack()
}

// resolve passes on only declared names, since a look-up could itself carry data out. A name keeps
// its first answer for the whole call.
func (p *Pass) resolve(ctx context.Context, host string) ([]netip.Addr, dnsmessage.RCode) {
	if !slices.ContainsFunc(p.rules(), func(r rule) bool { return r.host != "" && r.host == host }) {
		p.Note(fmt.Sprintf("A look-up of %q was blocked: add the host to security_policy.egress in the skill's manifest.", host))
		return nil, dnsmessage.RCodeNameError
	}
	if addrs := p.remember(host, nil); addrs != nil {
		return addrs, dnsmessage.RCodeSuccess
	}
	found, err := p.lookUp(ctx, "ip", host)
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound {
		return nil, dnsmessage.RCodeNameError
	} else if err != nil {
		return nil, dnsmessage.RCodeServerFailure
	}
	var addrs []netip.Addr
	for _, addr := range found[:min(len(found), maxAnswers)] {
		addrs = append(addrs, plain(addr))
	}
	return p.remember(host, addrs), dnsmessage.RCodeSuccess
}

// remember returns the name's first answer, which is addrs if it had none.
func (p *Pass) remember(host string, addrs []netip.Addr) []netip.Addr {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.answers[host] == nil {
		p.answers[host] = addrs
	}
	return p.answers[host]
}
