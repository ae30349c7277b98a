package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAgentsSettingsAreChangedFromItsPage(t *testing.T) {
	const settings = "/teams/buyer/agents/1/settings"
	s, _ := market(t, "")
	s.Member("buyer", "maintainer")
	b := browserOf(t, s, "maintainer@buyer.example")
	agents := b.get("/teams/buyer/agents").HTML
	require.Contains(t, agents, settings)
	require.Contains(t, agents, s.URL+"/mcp")

	require.Contains(t, b.post(settings, "tool_mode", "search", "max_result_chars", "4k").HTML, "digits alone")
	b.post(settings, "tool_mode", "search", "max_result_chars", " 4000", "max_result_items", "")
	require.Contains(t, b.get("/teams/buyer/agents").HTML, "Search tools · 4,000 characters")
	b.post(settings, "tool_mode", "all")
	require.Equal(t, "0", s.Get("/teams/buyer/agents").At("items.0.max_result_chars"))
}
