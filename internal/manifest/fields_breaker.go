package manifest

import "regexp"

var (
	defaultBreaker = Breaker{Failures: 5, WindowMS: 60_000, ResetSec: 30, HalfOpen: 1}
	codeForm       = regexp.MustCompile(`^[\w*.-]{1,100}$`)
)

func (r *reader) readFallback() {
	// The fallback's fields may stand inside the breaker or beside it.
	either := func(name string) value {
		return r.anywhere(name, "circuit_breaker/"+name, "execution_config/circuit_breaker/"+name, "runtime_constraints/circuit_breaker/"+name)
	}
	r.m.Fallback = Fallback{
		Strategy: either("fallback_strategy").oneOf(ReturnCached, ReturnEmpty),
		Data:     either("fallback_data").fitting(r.output, false),
		Skill:    either("fallback_skill").otherSkill(),
		On:       either("fallback_on").words(value.errorCode),
	}
	if f := r.m.Fallback; f.On != nil && f.Strategy == "" && f.Data == nil && !either("fallback_skill").given() {
		either("fallback_on").refuse("has no fallback to apply to", `Add "fallback_skill", "fallback_strategy" or "fallback_data".`)
	}
	r.m.FailureCodes = []string{"INTERNAL_ERROR", "*_FAILED", "*TIMEOUT"}
	if codes := either("failure_codes"); codes.given() {
		r.m.FailureCodes = codes.words(value.errorCode)
	}
}

func (r *reader) readBreaker() {
	section := r.anywhere("circuit_breaker")
	b := &r.m.Breaker
	b.ResetSec = section.field("reset_timeout_sec").wholeIn(resetSpan, defaultBreaker.ResetSec)
	b.HalfOpen = section.field("half_open_threshold").wholeIn(trialsSpan, defaultBreaker.HalfOpen)
	b.WindowMS = section.field("rolling_window_ms").wholeIn(windowSpan, defaultBreaker.WindowMS)
	section.field("failure_threshold").threshold(b)
}

func (v value) threshold(b *Breaker) {
	b.Failures, b.FailureRate = 0, 0
	switch n := v.number(); {
	case n == nil:
		b.Failures = defaultBreaker.Failures
	case n.IsInt() && within(n, 1, maxCount):
		b.Failures = int(n.Num().Int64())
	case n.Sign() > 0 && within(n, 0, 1):
		b.FailureRate, _ = n.Float64()
	default:
		v.refuse("cannot be "+v.node.text, "Use a count of failures in a row, such as 5, or a rate below 1, such as 0.15.")
	}
}

func (v value) errorCode() string {
	return v.matching(codeForm, `Use an error code such as TIMEOUT, in which "*" may stand for any characters.`)
}
