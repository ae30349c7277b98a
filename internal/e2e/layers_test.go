package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// layers lists the packages from the top down, as docs/architecture.md does. A name covers the
// packages below it. A package imports only from its own layer or a lower one.
var layers = [][]string{
	{"cmd", "internal/e2e", "internal/servertest"},
	{"internal/cli"},
	{"internal/server"},
	{"web", "internal/jobs", "internal/demo", "internal/client", "internal/scaffold", "internal/agent", "internal/edge"},
	{"views"},
	{"internal/app"},
	{"internal/gate", "internal/foreign", "internal/origin", "internal/export"},
	{"internal/runner", "internal/query", "internal/telemetry"},
	{"internal/gateway"},
	domains,
	{
		"internal/snippet", "internal/manifest", "internal/bundle", "internal/schema", "internal/sandbox", "internal/egress", "internal/money",
		"internal/fault", "internal/db", "internal/config", "internal/clock", "internal/text", "internal/paging", "internal/lru", "internal/mask", "internal/vault",
		"internal/queue", "internal/smtp", "internal/webhook", "internal/openid", "internal/sheet", "internal/steps",
		"static", "migrations", "policies", "examples", "deploy",
	},
}

var domains = []string{
	"internal/identity", "internal/authz", "internal/catalog", "internal/search", "internal/subscription",
	"internal/ledger", "internal/calls", "internal/health", "internal/outside", "internal/audit", "internal/notify", "internal/secrets",
	"internal/rollout", "internal/review", "internal/feed", "internal/toolset", "internal/alert", "internal/async", "internal/limits", "internal/workflow",
	"internal/device",
}

func layerOf(t *testing.T, path string) (layer int, name string) {
	for layer, names := range layers {
		for _, name := range names {
			if strings.HasPrefix(path+"/", "skillyard/"+name+"/") {
				return layer, name
			}
		}
	}
	require.Fail(t, "a package is in no layer", path)
	return 0, ""
}

func TestImportsPointDownward(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "skillyard/...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from, fromName := layerOf(t, paths[0])
		for _, imported := range paths[1:] {
			if fromName == "web" || fromName == "views" {
				require.NotRegexp(t, `^(gorm\.io|github\.com/jackc|database/sql)`, imported, "%s reaches past the use cases", paths[0])
			}
			if !strings.HasPrefix(imported, "skillyard/") {
				continue
			}
			to, toName := layerOf(t, imported)
			require.LessOrEqual(t, from, to, "%s imports %s, which is above it", paths[0], imported)
			require.False(t, fromName != toName && slices.Contains(domains, fromName) && slices.Contains(domains, toName),
				"the domain %s imports the domain %s", paths[0], imported)
		}
	}
}
