package remote

import (
	"crypto/tls"
	"errors"
	"net"
	"syscall"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// NotSent is the reply to an attempt whose credentials could not be had.
func NotSent(err error) gateway.Reply {
	return gateway.Reply{Outcome: gateway.NotSent, Err: fault.From(err), Blocked: Blocked(err)}
}

// Blocked is Reply.Blocked for an error: nil unless the egress guard refused a connection.
func Blocked(err error) []string {
	if blocked, ok := errors.AsType[*egress.BlockedError](err); ok {
		return []string{blocked.Error() + "."}
	}
	return nil
}

// WhyUnreachable completes "could not be reached: …" in our words, never err's, which may quote the URL.
func WhyUnreachable(err error) string {
	if blocked, ok := errors.AsType[*egress.BlockedError](err); ok {
		return blocked.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host name does not resolve"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its TLS certificate is expired, for another name, or from an authority that this server does not trust"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "its URL says https, but it does not speak TLS"
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return "it refused the connection"
	}
	return "no connection could be made"
}
