package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	st "skillyard/internal/servertest"
)

const tidyInstructions = "---\nname: tidy\ndescription: Tidies a report.\n---\n\nFollow the style.\n"

// feedMarket gives buyer's feed two packages: one of its own, carelessly written, and a subscribed one.
func feedMarket(t *testing.T) (admin *st.Server, token *st.Reply) {
	admin = st.Start(t)
	admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "")
	publishFiles(t, admin, "maker", bundle.Files{"tidy/SKILL.md": []byte(tidyInstructions), "tidy/notes/风格 guide.md": []byte("Be brief.")})
	publishFiles(t, admin, "maker", bundle.Files{"SKILL.md": []byte("---\nname: unwanted\ndescription: Nobody subscribes.\n---\nNothing.")})
	publishFiles(t, admin, "buyer", bundle.Files{"SKILL.md": []byte("\uFEFF---\r\nname: PDF_Tools\r\ndescription: Use when: " + strings.Repeat("reading ", 150) + "\r\n---\r\nRead it.")})
	admin.Subscribe("buyer", "tidy")
	return admin, admin.Post("/teams/buyer/feed-tokens", st.Object{"name": "laptop"}).Want(http.StatusCreated)
}

func publishFiles(t *testing.T, admin *st.Server, team string, files bundle.Files) {
	archive, err := files.Zip()
	require.NoError(t, err)
	admin.Post("/teams/"+team+"/skills", st.Form{"bundle": archive}).Want(http.StatusCreated)
}

func TestAFeedHoldsWhatItsTeamMayUse(t *testing.T) {
	admin, token := feedMarket(t)
	get := func(file string, status int) *st.Reply {
		t.Helper()
		response, err := admin.HTTP.Get(token.At("url") + "/.well-known/" + file)
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Equal(t, status, response.StatusCode, "%s: %s", file, body)
		require.Equal(t, "no-store", response.Header.Get("Cache-Control"))
		return &st.Reply{Body: string(body)}
	}
	names := func() []string { return get("agent-skills/index.json", 200).Each("skills", "name") }

	require.Equal(t, []string{"pdf-tools", "tidy"}, names())
	index := get("agent-skills/index.json", 200)
	archive := []byte(get("agent-skills/"+index.At("skills.1.url"), 200).Body)
	require.Equal(t, fmt.Sprintf("sha256:%x", sha256.Sum256(archive)), index.At("skills.1.digest"))
	files, err := bundle.Unzip(archive)
	require.NoError(t, err)
	require.Equal(t, tidyInstructions, string(files["SKILL.md"]))
	require.JSONEq(t, `["SKILL.md", "notes/风格 guide.md"]`, get("skills/index.json", 200).At("skills.1.files"))
	require.Equal(t, "Be brief.", get("skills/tidy/notes/风格%20guide.md", 200).Body)
	for _, file := range []string{"agent-skills/unwanted.zip", "agent-skills/echo.zip", "agent-skills/%00.zip", "skills/unwanted/SKILL.md", "skills/tidy/absent"} {
		get(file, 404)
	}

	// The subscription follows 1.x.
	publishFiles(t, admin, "maker", bundle.Files{"SKILL.md": []byte("---\nname: tidy\nversion: 2.0.0\ndescription: Tidies more.\n---\nAnew.")})
	require.Equal(t, index.At("skills.1.digest"), get("agent-skills/index.json", 200).At("skills.1.digest"))
	admin.Post("/skills/tidy/disable", nil).Want(http.StatusOK)
	require.Equal(t, []string{"pdf-tools"}, names())
	get("agent-skills/tidy.zip", 404)

	secret := path.Base(token.At("url"))
	admin.As(secret).Get("/skills").Want(http.StatusUnauthorized)
	listed := admin.Get("/teams/buyer/feed-tokens")
	require.NotEmpty(t, listed.At("items.0.last_used_at"))
	admin.Do(http.MethodDelete, "/teams/maker/feed-tokens/"+token.At("id"), nil).Want(http.StatusNotFound)
	admin.Do(http.MethodDelete, "/teams/buyer/feed-tokens/"+token.At("id"), nil).Want(http.StatusNoContent)
	get("agent-skills/index.json", 404)
	get("skills/pdf-tools/SKILL.md", 404)
	audit := admin.Get("/audit")
	require.Subset(t, audit.Each("items", "action"), []string{"feed_token.create", "feed_token.revoke"})
	require.NotContains(t, listed.Body+audit.Body, secret)
}
