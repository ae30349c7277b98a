package gateway

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/manifest"
	"skillyard/internal/schema"
)

func callWith(class manifest.Classification, input string) *call {
	version := &Runnable{Program: Program{Manifest: &manifest.Manifest{Security: manifest.Security{Classification: class}}}}
	return &call{Request: Request{Input: []byte(input)}, target: Target{Runnable: version}, result: &Result{}}
}

func TestAPreviewsCutLeavesNoStartOfANumber(t *testing.T) {
	for pad := 150; pad < 400; pad++ {
		// A long secret shrinks, which brings the end of what was read into the preview.
		for _, lead := range []string{strings.Repeat("a", pad) + " ", `"token":"` + strings.Repeat("a", pad) + `" `} {
			c := callWith(manifest.Internal, lead+"4111111111111111")
			require.Nil(t, c.endTrace(t.Context()))
			require.NotContains(t, c.trace.Input.Preview, "411111")
		}
	}
}

func TestABackupsTraceIsAsPrivateAsTheCallThatAskedIt(t *testing.T) {
	c := callWith(manifest.Public, `{"a":"flu"}`)
	c.Parent = &Parent{Marks: Marks{Input: schema.MarksOf([]byte(`{"properties":{"a":{"x-sensitive":true}}}`))}}
	require.Nil(t, c.endTrace(t.Context()))
	require.JSONEq(t, `{"a":"[hidden]"}`, c.trace.Input.Preview)
	c.Parent.Classification = manifest.Restricted
	require.Nil(t, c.endTrace(t.Context()))
	require.True(t, c.trace.Sensitive)
	require.Empty(t, c.trace.Input.Preview)
}

func BenchmarkEndTrace(b *testing.B) {
	const input = `{"count":12,"due":"2026-03-01","patient":"Kim Lee","text":"the quick brown fox jumps over the lazy dog"}`
	for name, marks := range map[string]string{"plain": `{}`, "marked": `{"properties":{"patient":{"x-sensitive":true}}}`} {
		b.Run(name, func(b *testing.B) {
			c := callWith(manifest.Internal, input)
			c.target.Marks.Input, c.result.Data = schema.MarksOf([]byte(marks)), json.RawMessage(input)
			b.ReportAllocs()
			for b.Loop() {
				c.marked = nil
				_ = c.endTrace(b.Context())
			}
		})
	}
}
