package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPackIsMadeGivenAndDeletedFromThePortal(t *testing.T) {
	s, _ := market(t, "")
	skill := s.Get("/skills").At("items.0.name")
	s.Person("admin2@example.com", "admin")
	b := browserOf(t, s, "admin2@example.com")
	refused := b.post("/teams/buyer/packs/new", "name", "after-sales", "skills", skill, "more_skills", "nope").HTML
	require.Contains(t, refused, "neither owns nor subscribes")
	require.Contains(t, refused, `value="`+skill+`" checked`)
	b.post("/teams/buyer/packs/new", "name", "after-sales", "skills", skill)
	b.post("/teams/buyer/agents/1/settings", "tool_mode", "all", "limited", "true", "packs", "after-sales")
	require.Contains(t, b.get("/teams/buyer/agents").HTML, "Pack after-sales")
	require.Contains(t, b.get("/teams/buyer/packs").HTML, "It is taken from agent of buyer")
	b.post("/teams/buyer/packs/1/delete")
	require.Contains(t, b.get("/teams/buyer/agents").HTML, ">Nothing")

	require.Contains(t, b.post("/admin/settings/weights", "match", "50", "health", "35", "priority", "25").HTML, "add up to 110")
	b.post("/admin/settings/weights", "match", "50", "health", "30", "priority", "20")
	require.Equal(t, "30", s.Get("/settings/selection").At("health"))
}
