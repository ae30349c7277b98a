package gateway

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOutputsAreComparedAsValues(t *testing.T) {
	for _, c := range [][3]string{
		{`{"a":1,"b":[true,null]}`, `{"b": [true, null], "a": 1.0}`, ""},
		{`{"id":9007199254740993}`, `{"id":9007199254740992}`, "/id"},
		{`{"rows":[{"n":1},{"n":2}]}`, `{"rows":[{"n":1},{"n":"2"}]}`, "/rows/*/n"},
		{`{"rows":[1]}`, `{"rows":[1,2]}`, "/rows"},
		{`{}`, `{"a/b":null}`, "/a~1b"},
		{`{"a":"x"}`, `{"a":{"b":[]}}`, "/a"},
		{`[]`, `{}`, "/"},
	} {
		path, differs := firstDifference([]byte(c[0]), []byte(c[1]))
		if require.Equal(t, c[2] != "", differs, c); differs {
			require.Equal(t, c[2], path)
		}
	}
}

func TestShadowRunsAreBounded(t *testing.T) {
	var s shadows
	enters := func(skillID int64) bool { _, ok := s.enter(t.Context(), skillID); return ok }
	for id := range int64(maxShadows) {
		require.True(t, enters(id))
		require.False(t, enters(id), "one at a time for a skill")
	}
	require.False(t, enters(maxShadows))
	s.leave(0)
	require.True(t, enters(maxShadows))
}
