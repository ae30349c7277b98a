package httpskill

import (
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"syscall"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

func failure(outcome gateway.Outcome, format string, args ...any) gateway.Reply {
	return gateway.Reply{Outcome: outcome, Err: fault.New(fault.SkillFailed, format, args...)}
}

// interrupted classifies an exchange that broke off. The messages are ours, never err's text,
// which may quote the URL or whatever the endpoint sent.
func interrupted(ctx context.Context, err error, sent bool) gateway.Reply {
	reply := gateway.Reply{Outcome: gateway.NotSent}
	if sent {
		reply.Outcome = gateway.Unknown
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		reply.Err = fault.New(fault.Timeout, "The skill's endpoint did not answer in time.")
	case ctx.Err() != nil:
		reply.Err = fault.New(fault.Unavailable, "The call was stopped before the skill's endpoint answered.")
	case errors.Is(err, gzip.ErrHeader) || errors.Is(err, gzip.ErrChecksum):
		reply = failure(gateway.Failed, "The skill's answer is marked as gzip, but does not decompress.")
	case sent:
		reply.Err = fault.New(fault.SkillFailed, "The skill's endpoint gave no whole answer, so it may or may not have done the work.")
	default:
		reply.Err = fault.New(fault.SkillFailed, "The skill's endpoint could not be reached: %s.", whyUnreachable(err))
	}
	reply.Err.Cause = err
	return reply
}

func whyUnreachable(err error) string {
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
