package gateway

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

const (
	previewLength = 200
	// Masking sees this much, so that the cut cannot leave the start of something unmasked.
	maskedBytes = 2048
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

func (c *call) endTrace() {
	// With no version, how sensitive the input is cannot be known.
	class := manifest.Restricted
	if c.target.Runnable != nil {
		class = c.target.Manifest.Security.Classification
	}
	if c.Parent != nil && c.Parent.Classification.Sensitive() && class != manifest.Restricted {
		class = c.Parent.Classification
	}
	c.trace.Sensitive = class.Sensitive()
	c.trace.Input = c.payload(c.Input, class)
	if c.result.Data != nil {
		c.trace.Output = c.payload(c.result.Data, class)
	}
}

func (c *call) payload(data []byte, class manifest.Classification) Payload {
	sum := sha256.Sum256(data)
	p := Payload{Hash: hex.EncodeToString(sum[:8]), Bytes: len(data)}
	if class == manifest.Restricted {
		return p
	}
	if c.environment.hasSecrets() {
		data = []byte(c.environment.Scrub(string(data)))
	}
	p.Preview = text.Clip(text.Mask(string(data[:min(len(data), maskedBytes)])), previewLength)
	return p
}
