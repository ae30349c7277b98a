package history

import (
	"regexp"
	"strings"
)

var traceIDOrHeader = regexp.MustCompile(`^(?:[0-9a-f]{2}-)?([0-9a-f]{32})(?:-[0-9a-f]{16}-[0-9a-f]{2})?$`)

// parseTraceID reads a trace id as people paste it: alone, or in a whole traceparent.
func parseTraceID(pasted string) (id string, ok bool) {
	match := traceIDOrHeader.FindStringSubmatch(strings.ToLower(strings.TrimSpace(pasted)))
	if match == nil {
		return "", false
	}
	return match[1], true
}
