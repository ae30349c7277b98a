package vault

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSealedDataOpensOnlyWithItsKeyAndLabel(t *testing.T) {
	oldKey, newKey := bytes.Repeat([]byte{1}, KeySize), bytes.Repeat([]byte{2}, KeySize)
	before, err := New(oldKey)
	require.NoError(t, err)
	rotated, err := New(newKey, oldKey)
	require.NoError(t, err)

	sealed := before.Seal([]byte("a result"), "call 1")
	require.NotContains(t, string(sealed), "a result")
	plain, err := rotated.Open(sealed, "call 1")
	require.NoError(t, err)
	require.Equal(t, "a result", string(plain))

	_, err = rotated.Open(sealed, "call 2")
	require.Error(t, err)
	_, err = before.Open(rotated.Seal(plain, "call 1"), "call 1")
	require.ErrorIs(t, err, ErrUnknownKey)
}
