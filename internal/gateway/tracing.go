package gateway

import (
	"encoding/hex"
	"regexp"
	"strings"

	"github.com/google/uuid"
)

var traceparentPattern = regexp.MustCompile(`^([0-9a-f]{2})-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]([0-9a-f])(-.*)?$`)

// SpanID names a call's span (attempt 0) or one of its attempts', from the random end of its id.
func SpanID(callID uuid.UUID, attempt int) [8]byte {
	id := [8]byte(callID[8:])
	id[7] += byte(attempt)
	return id
}

// beginTrace joins the caller's trace, or starts one whose id is the call's.
func (c *call) beginTrace() {
	c.trace = Trace{Task: c.Task, EndUser: c.EndUser, Purpose: c.Purpose, ConsentID: c.ConsentID, Transport: c.Transport}
	if c.Parent != nil {
		c.trace.ParentCall = c.Parent.CallID
	}
	parts := traceparentPattern.FindStringSubmatch(c.Traceparent)
	zero := func(id string) bool { return strings.Trim(id, "0") == "" }
	if parts == nil || parts[1] == "ff" || parts[1] == "00" && parts[5] != "" || zero(parts[2]) || zero(parts[3]) {
		c.result.TraceID, c.sampled = hex.EncodeToString(c.result.CallID[:]), true
		return
	}
	c.result.TraceID, c.trace.ParentSpan, c.sampled = parts[2], parts[3], strings.Contains("13579bdf", parts[4])
}

func (c *call) traceparent(attempt int) string {
	span, flags := SpanID(c.result.CallID, attempt), "-00"
	if c.sampled {
		flags = "-01"
	}
	return "00-" + c.result.TraceID + "-" + hex.EncodeToString(span[:]) + flags
}
