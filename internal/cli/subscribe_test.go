package cli_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestSubscribeToACategoryUnderACeiling(t *testing.T) {
	server := servertest.Start(t)
	server.Team("maker")
	server.Team("buyer")
	url := servertest.Upstream(t, servertest.Echo)
	for name, more := range map[string]string{
		"cheap":   "category: Text",
		"dear":    "category: Text\nbilling_metrics: {base_cost_cents: 9}",
		"guarded": "security_policy: {data_classification: confidential}",
	} {
		spec := fmt.Sprintf("name: %s\nversion: 1.0.0\ndescription: A skill for a test.\nendpoints: {http: %q}\n%s", name, url, more)
		server.Publish("maker", spec, "").Want(http.StatusCreated)
	}
	u := newUser(t)
	u.login(server.Member("buyer", "maintainer"))

	u.run(2, "subscribe")
	u.run(2, "subscribe", "cheap", "--category", "text")
	require.Contains(t, u.run(0, "subscribe", "--category", "Text", "--ceiling", "0.05").out, "by that now: 1.")
	require.Contains(t, u.run(1, "subscribe", "dear", "--ceiling", "0.05").err, "above the ceiling of 0.05")
	require.Equal(t, "~1.0", u.run(0, "subscribe", "dear", "--ceiling", "0.10", "--range", "~1.0", "--json").at("range"))
	require.Contains(t, u.run(0, "subscribe", "guarded", "--reason", "For refunds.").out, "once the owner approves")
	require.Equal(t, "For refunds.", server.Get("/skills/guarded/subscribers").At("items.0.reason"))
}
