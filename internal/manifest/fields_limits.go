package manifest

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

const (
	defaultTimeoutMS = 30_000
	defaultMemoryMB  = 512
	defaultBackoffMS = 100

	hourMS     = 3_600_000
	daySec     = 86_400
	maxRetries = 10
	maxCount   = 1_000_000_000
)

var (
	rateForm   = regexp.MustCompile(`^(\d{1,9})\s*(?:/|per)\s*([a-z]+)$`)
	periodSecs = map[string]int{
		"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60,
		"h": 3600, "hr": 3600, "hour": 3600, "d": daySec, "day": daySec,
	}
)

// limit finds a field that belongs under runtime_constraints.
func (r *reader) limit(name string, aliases ...string) value {
	return r.at("runtime_constraints/"+name, append(aliases, "execution_config/"+name)...)
}

// anywhere finds a field that may stand at the top, or in either section of limits.
func (r *reader) anywhere(name string, aliases ...string) value {
	return r.at(name, append(aliases, "execution_config/"+name, "runtime_constraints/"+name)...)
}

// span is the least and the most that a field may be, in a manifest or in an override.
type span struct{ least, most int }

var (
	timeoutSpan     = span{1, hourMS}
	memorySpan      = span{16, 65_536}
	concurrencySpan = span{0, 100_000}
	resetSpan       = span{1, daySec}
	trialsSpan      = span{1, 1000}
	windowSpan      = span{1, 24 * hourMS}
)

func (v value) wholeIn(s span, otherwise int) int { return v.whole(s.least, s.most, otherwise) }

func (r *reader) readLimits() {
	l := &r.m.Limits
	l.TimeoutMS = r.readTimeout()
	l.MemoryMB = r.limit("memory_mb").wholeIn(memorySpan, defaultMemoryMB)
	l.Idempotent = r.limit("idempotent").flag()
	l.MaxConcurrency = r.limit("max_concurrency").wholeIn(concurrencySpan, 0)
	l.CacheTTLSec = r.limit("cache_ttl_sec").whole(0, 30*daySec, 0)
	l.Rate = r.limit("rate_limit", "rate_limit").rate()

	policy := r.anywhere("retry_policy")
	l.MaxRetries = r.limit("max_retries").or(policy.field("max_attempts"), 0, 1, maxRetries)
	if l.MaxRetries > 0 {
		l.RetryBackoffMS = defaultBackoffMS
	}
	if backoff, base := r.limit("retry_backoff_ms"), policy.field("backoff_base_ms"); backoff.given() || base.given() {
		l.RetryBackoffMS = backoff.or(base, 0, 0, hourMS)
	}
}

// or reads a count that another field may give instead, larger by offset.
func (v value) or(other value, least, offset, most int) int {
	theirs := other.whole(least+offset, most+offset, least+offset) - offset
	ours := v.whole(least, most, theirs)
	if other.given() && ours != theirs {
		other.conflictsWith(v)
	}
	return ours
}

func (r *reader) readTimeout() int {
	millis, seconds := r.limit("timeout_ms"), r.anywhere("timeout_seconds")
	n := seconds.number()
	if n == nil {
		return millis.wholeIn(timeoutSpan, defaultTimeoutMS)
	}
	if n.Mul(n, big.NewRat(1000, 1)); !n.IsInt() || !within(n, 1, hourMS) {
		seconds.refuse("cannot be "+seconds.node.text, "Use a number from 0.001 to 3600.")
		return defaultTimeoutMS
	}
	timeout := int(n.Num().Int64())
	if millis.wholeIn(timeoutSpan, timeout) != timeout {
		seconds.conflictsWith(millis)
	}
	r.places["/runtime_constraints/timeout_ms"] = seconds.node
	return timeout
}

func (v value) rate() RateLimit {
	if v.is(mapNode) {
		calls := v.field("requests_per_minute").require("60").whole(1, maxCount, 1)
		return RateLimit{Calls: calls, PerSeconds: 60, Burst: v.field("burst_capacity").whole(1, maxCount, calls)}
	}
	written := v.word()
	if written == "" {
		return RateLimit{}
	}
	if parts := rateForm.FindStringSubmatch(strings.ToLower(written)); parts != nil {
		calls, _ := strconv.Atoi(parts[1])
		if period := periodSecs[parts[2]]; calls > 0 && period > 0 {
			return RateLimit{Calls: calls, PerSeconds: period, Burst: calls}
		}
	}
	v.refuse("cannot be "+quote(written), "Write a count per second, minute, hour or day, such as 10/minute.")
	return RateLimit{}
}
