package cli_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestFromNothingToAPaidCall(t *testing.T) {
	server := servertest.Start(t)
	server.Team("maker")
	server.Team("buyer")
	server.Grant("buyer", "1")
	u := newUser(t)

	require.Contains(t, u.run(0, "new", "greet").out, `skillyard try greet --input '{"name": "world"}'`)
	u.edit("greet/skill.yaml", "# billing_metrics", "billing_metrics")
	require.Equal(t, "ok      greet 1.0.0, quality 100 of 100\n1 skill checked, 0 errors.\n", u.run(0, "validate", "greet").out)
	require.JSONEq(t, `{"message": "Hello, world!"}`, u.run(0, "try", "greet", "--input", `{"name": "world"}`).out)

	u.typed = server.Member("maker", "maintainer").Token + "\r\n"
	require.Contains(t, u.run(0, "login", "--url", server.URL+"/").out, "Teams: maker")
	require.Equal(t, "Published greet 1.0.0.\n", u.run(0, "publish", "greet").out)
	require.Equal(t, "true", u.run(0, "publish", "greet", "--json").at("unchanged"))
	u.write("greet/NOTES.md", "New under the same version.")
	require.Equal(t, "CONFLICT", u.run(1, "publish", "greet", "--json").at("error_code"))

	u.login(server.Member("buyer", "maintainer"))
	require.Regexp(t, `greet +1.0.0 +maker +0.005 per call +Greet a person`, u.run(0, "search", "greet", "a", "person").out)
	require.Contains(t, u.run(1, "call", "greet", "--input", `{"name": "world"}`).err, "NOT_SUBSCRIBED")
	require.Contains(t, u.run(0, "subscribe", "greet").out, "Subscribed buyer to greet")

	call := []string{"call", "greet", "--input", `{"name": "世界"}`, "--idempotency-key", "once", "--task", "say hello", "--json"}
	first := u.run(0, call...)
	require.Equal(t, "Hello, 世界!", first.at("data.message"))
	require.Equal(t, first.at("metadata.call_id"), u.run(0, call...).at("metadata.call_id"))
	require.Equal(t, "0.005", server.Balance("buyer", "spent"))
	require.Equal(t, "BLANK_NAME", u.run(1, "call", "greet", "--input", `{"name": " "}`, "--json").at("error_code"))

	require.Regexp(t, `(?s)skill +greet 1.0.0.*cost +0.005.*task +say hello.*Hello, 世界!`, u.run(0, "trace", first.at("metadata.call_id")).out)
	require.Equal(t, "0.005", u.run(0, "export", "--json").at("items.0.amount"))
	u.run(0, "export", "--team", "buyer", "--output", "bill.csv")
	require.Equal(t, server.Get("/billing/export?team=buyer").Body, u.read("bill.csv"))
	require.Equal(t, u.read("bill.csv"), u.run(0, "export").out)
	u.run(0, "export", "--group", "skill", "--output", "bill.PDF")
	require.Regexp(t, "^%PDF-", u.read("bill.PDF"), "a file's name chooses its format")
	u.run(1, "export", "--team", "maker", "--output", "bill.csv")
	require.Contains(t, u.read("bill.csv"), "greet", "a refused export leaves the file as it was")
}

func TestLaterVersionsAndDrafts(t *testing.T) {
	server := servertest.Start(t)
	server.Team("maker")
	u := newUser(t)
	u.login(server.Member("maker", "owner"))
	u.run(0, "new", "greet")
	u.run(0, "publish", "greet/skill.yaml")

	u.edit("greet/skill.yaml", "1.0.0", "1.0.1")
	u.edit("greet/skill.yaml", "minLength: 1", "minLength: 2")
	u.run(0, "validate", "greet")
	require.Regexp(t, `greet/skill.yaml:\d+: error: .*/name`, u.run(1, "validate", "greet", "--team", "maker").out)
	require.Regexp(t, `(?s)greet/skill.yaml:\d+: error: .*/name.*Nothing was published`, u.run(1, "publish", "greet").err)
	require.Contains(t, u.run(2, "validate", "greet", "--team", "maker", "--sandbox", "off").err, "--sandbox")

	u.edit("greet/skill.yaml", "1.0.1", "2.0.0")
	require.Contains(t, u.run(0, "publish", "greet", "--draft").out, "--version draft")
	u.run(0, "call", "greet", "--input", `{"name": "x"}`)
	require.Contains(t, u.run(1, "call", "greet", "--version", "draft", "--input", `{"name": "x"}`).err, "INVALID_INPUT")
	require.Equal(t, "100", u.run(0, "publish", "greet", "--promote", "--json").at("percent"))
}

func TestReleaseFlags(t *testing.T) {
	server := servertest.Start(t)
	server.Team("maker")
	u := newUser(t)
	u.login(server.Member("maker", "owner"))
	more := "runtime_constraints: {idempotent: true}\nendpoints: {http: '" + servertest.Upstream(t, servertest.Echo) + "'}"
	publish := func(status int, version string, flags ...string) result {
		u.write("skill.yaml", servertest.Spec("echo", version, more))
		return u.run(status, append([]string{"publish", "skill.yaml"}, flags...)...)
	}
	publish(0, "1.0.0")
	require.Contains(t, publish(0, "1.0.1").out, "as a canary, on 5% of calls")
	require.Equal(t, "100", publish(0, "1.0.2", "--hotfix", "--json").at("percent"))
	require.Contains(t, publish(1, "1.1.0", "--hotfix").err, "A hotfix is a later patch")
	require.Contains(t, publish(2, "1.1.0", "--shadow", "--promote").err, "--shadow")
	require.Contains(t, publish(0, "1.1.0", "--shadow").out, "It runs in shadow")
	require.Equal(t, "true", server.Get("/skills/echo/versions/1.1.0/shadow").At("running"))
	publish(1, "2.0.0", "--promote", "--sunset-days", "6")
	publish(0, "2.0.0", "--promote", "--sunset-days", "30")
	require.Greater(t, server.Get("/skills/echo/rollout").At("sunsets.0.date"), time.Now().UTC().AddDate(0, 0, 29).Format(time.DateOnly))
}
