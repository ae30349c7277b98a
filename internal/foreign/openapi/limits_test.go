package openapi

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/foreign"
)

// sharing gives each operation the same schema, which has about that many bytes.
func sharing(operations, schemaBytes int) []byte {
	document := fmt.Appendf(nil, `openapi: 3.1.0
servers: [{url: "https://shop.invalid"}]
components: {schemas: {Shared: {type: object, properties: {word: {const: %s}}}}}
paths:
`, strings.Repeat("x", schemaBytes))
	for n := range operations {
		document = fmt.Appendf(document, "  /%d: {post: {requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Shared'}}}}}}\n", n)
	}
	return document
}

func requireTheRestSkipped(t *testing.T, reading foreign.Reading, operations int) {
	require.Len(t, reading.Skipped, operations-len(reading.Candidates))
	for _, skipped := range reading.Skipped {
		require.Contains(t, skipped.Reason, "more than one reading allows")
	}
}

func TestAReadingStopsAt64MiBOfSchemas(t *testing.T) {
	t.Parallel()
	const operations, each = 2000, 256 << 10
	reading, err := readBy(func() time.Time { return time.Time{} }, sharing(operations, each), Options{})
	require.NoError(t, err)
	require.NotEmpty(t, reading.Candidates)
	require.LessOrEqual(t, len(reading.Candidates)*each, 64<<20)
	requireTheRestSkipped(t, reading, operations)
}

func TestAReadingStopsAfter30Seconds(t *testing.T) {
	t.Parallel()
	var now time.Time
	tenSecondsLater := func() time.Time { now = now.Add(10 * time.Second); return now }
	reading, err := readBy(tenSecondsLater, sharing(8, 1), Options{})
	require.NoError(t, err)
	require.Len(t, reading.Candidates, 3)
	requireTheRestSkipped(t, reading, 8)
}
