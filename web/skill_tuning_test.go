package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestAnOwnerTunesASkill(t *testing.T) {
	s, maker, buyer := makerAndBuyer(t, "input_schema: {type: object, properties: {text: {type: string}}}")
	const overrides = "/skills/echo/overrides"
	require.Equal(t, http.StatusForbidden, buyer.post(overrides, "timeout_ms", "1").StatusCode)

	refused := maker.post(overrides, "timeout_ms", "soon", "why", "Slow <upstream>")
	require.Contains(t, refused.HTML, `value="soon"`)
	require.Contains(t, refused.HTML, `aria-invalid="true"`)
	require.Contains(t, maker.post(overrides, "timeout_ms", "45000", "why", "Slow <upstream>").HTML, "Slow &lt;upstream&gt;")
	// From a page that was opened before that change.
	maker.post(overrides, "timeout_ms", "", "shown_timeout_ms", "", "max_retries", "1")
	require.Contains(t, buyer.get("/skills/echo").HTML, "45 s")
	maker.post(overrides, "timeout_ms", "", "shown_timeout_ms", "45000")
	require.Contains(t, buyer.get("/skills/echo").HTML, "30 s")

	agent := s.Agent("buyer")
	for range 5 {
		agent.Invoke("echo", servertest.Object{"text": 1}).WantError(http.StatusBadRequest, "INVALID_INPUT")
	}
	settings := maker.get("/skills/echo/settings")
	applied := maker.post(settings.find(`action="([^"]*/suggestions/[^"]*)"`)[0], "value", "Optional: string.")
	require.Contains(t, applied.HTML, "It is in the draft.")
}
