package text

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPlainJSONKeepsTheValue(t *testing.T) {
	const written = `["R\u0026D \u003cb\u003e", "\\u003c", "\\\u003c", "\u0022"]`
	require.Equal(t, `["R&D <b>", "\\u003c", "\\<", "\u0022"]`, PlainJSON(written))
	require.JSONEq(t, written, PlainJSON(written))
}
