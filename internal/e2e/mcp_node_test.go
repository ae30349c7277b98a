//go:build node

package e2e

import (
	"bufio"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

// node runs a script in the folder that .ci/test-node installs.
func node(t *testing.T, args ...string) *exec.Cmd {
	folder, err := filepath.Abs("../../.cache/node")
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), filepath.Join(folder, "node_modules/.bin/node"), args...)
	command.Dir = folder
	return command
}

func startEverything(t *testing.T) string {
	server := node(t, "everything.mjs")
	out, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start(), "run .ci/test-node")
	t.Cleanup(func() { _ = server.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(address)
}

// oddSchemas has what makes some client drop a whole list, or a good result.
const oddSchemas = `
input_schema: {oneOf: [{properties: {a: true}, required: [a]}, {properties: {b: {x-mcp-header: 1}}, required: [b]}]}
output_schema: {$id: "https://example.com/same", type: object, properties: {a: {format: email, pattern: "^\\-?x", nullable: true}, b: true}}`

func TestNodeClientsCallTheReferenceServerThroughUs(t *testing.T) {
	everything := startEverything(t)
	admin, agent, echo := echoMarket(t)
	for _, spec := range []string{
		mcpSpec("sum", everything, "get-sum", ""), mcpSpec("picture", everything, "get-tiny-image", ""),
		mcpSpec("weather", everything, "get-structured-content", "output_schema: {type: object, required: [humidity], properties: {humidity: {type: number}}}"),
		st.HTTPSpec("odd", echo, oddSchemas), st.HTTPSpec("odd_too", echo, oddSchemas),
		st.HTTPSpec("list", st.Upstream(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("[1]")) }), "output_schema: {type: array}"),
	} {
		admin.Subscribe("buyer", admin.Publish("maker", spec, "").Want(http.StatusCreated).At("name"))
	}
	const calls = `{"sum": {"a": 2, "b": 3}, "picture": {}, "weather": {"location": "Chicago"}, "odd": {"a": "x"}, "list": {}, "text_echo": {"text": 1}}`
	for client, revision := range map[string]string{"sdk": "2025-11-25", "client": "2026-07-28"} {
		run := node(t, "client.mjs", client, agent.URL+"/mcp", agent.Token, calls)
		run.Stderr = t.Output()
		out, err := run.Output()
		require.NoError(t, err)
		seen := &st.Reply{Body: string(out)}
		require.Equal(t, revision, seen.At("revision"))
		require.Equal(t, []string{"list", "odd", "odd_too", "picture", "sum", "text_echo", "weather"}, seen.Each("tools", "name"))
		require.Contains(t, seen.At("results.sum.content.0.text"), "is 5")
		require.Contains(t, seen.Each("results.picture.content", "type"), "image")
		require.NotEmpty(t, seen.At("results.weather.structuredContent.humidity"))
		require.Equal(t, "x", seen.At("results.odd.structuredContent.a"))
		require.Equal(t, "[1]", seen.At("results.list.structuredContent.result"))
		require.Equal(t, "true", seen.At("results.text_echo.isError"))
	}
	agent.Invoke("sum", st.Object{"a": "two"}).WantError(http.StatusUnprocessableEntity, "TOOL_ERROR")
	require.Equal(t, "0.20", admin.Balance("buyer", "spent"))
}

func TestNodeClientsAcceptCutAndEmptyAnswers(t *testing.T) {
	const twoItems = "output_schema: {type: object, required: [items], properties: {items: {type: array, minItems: 2}}}\n"
	admin := st.Start(t)
	agent := admin.Market(st.HTTPSpec("long", st.Upstream(t, st.Echo), twoItems), "", "1")
	broken := st.Upstream(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	spec := st.HTTPSpec("broken", broken, twoItems+"circuit_breaker: {failure_threshold: 1, fallback_strategy: return_empty}")
	admin.Publish("buyer", spec, "").Want(http.StatusCreated)
	agent.Invoke("broken", nil)
	meta := func(tool, input string) *st.Reply {
		run := node(t, "client.mjs", "sdk", agent.URL+"/mcp", agent.Token, `{"`+tool+`": `+input+`}`)
		run.Stderr = t.Output()
		out, err := run.Output()
		require.NoError(t, err)
		return &st.Reply{Body: (&st.Reply{Body: string(out)}).At("results." + tool + "._meta")}
	}
	require.Equal(t, "fallback", meta("broken", "{}").At("skillyard/status"))
	admin.Do(http.MethodPatch, "/teams/buyer/agents/1", st.Object{"max_result_items": 1}).Want(http.StatusOK)
	require.NotEmpty(t, meta("long", `{"items": [1, 2, 3]}`).At("skillyard/hints"))
}

func TestNodeConformanceScenarios(t *testing.T) {
	const (
		words    = `{"type": "text", "text": "Some words."}`
		image    = `{"type": "image", "mimeType": "image/png", "data": "AAAA"}`
		resource = `{"type": "resource", "resource": {"uri": "test://a", "mimeType": "text/plain", "text": "A resource."}}`
	)
	results := map[string]string{
		"test_simple_text":            `{"content": [` + words + `]}`,
		"test_image_content":          `{"content": [` + image + `]}`,
		"test_audio_content":          `{"content": [{"type": "audio", "mimeType": "audio/wav", "data": "AAAA"}]}`,
		"test_embedded_resource":      `{"content": [` + resource + `]}`,
		"test_multiple_content_types": `{"content": [` + words + `,` + image + `,` + resource + `]}`,
		"test_logging_tool":           `{"content": [` + words + `]}`,
		"test_streaming_elicitation":  `{"content": [` + words + `]}`,
		"test_error_handling":         `{"isError": true, "content": [` + words + `]}`,
	}
	admin, upstream := st.Start(t), mcpUpstream(t, results)
	admin.Team("maker")
	for name := range results {
		admin.Publish("maker", mcpSpec(name, upstream, name, ""), "").Want(http.StatusCreated)
	}
	// The suite sends no credentials, so a proxy adds the key.
	target, err := url.Parse(admin.URL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = bearerTransport{admin.Agent("maker")}
	address := st.Upstream(t, proxy.ServeHTTP) + "/mcp"

	both := []string{
		"tools-list", "tools-call-simple-text", "tools-call-image", "tools-call-audio", "tools-call-embedded-resource",
		"tools-call-mixed-content", "tools-call-error", "dns-rebinding-protection",
	}
	for revision, scenarios := range map[string][]string{
		"2025-11-25": append([]string{"server-initialize", "ping"}, both...),
		"2026-07-28": append([]string{"server-stateless", "caching", "http-header-validation"}, both...),
	} {
		for _, scenario := range scenarios {
			t.Run(revision+"/"+scenario, func(t *testing.T) {
				out, err := node(t, "node_modules/.bin/conformance", "server", "--url", address, "--spec-version", revision, "--scenario", scenario,
					"--expected-failures", "not-offered.yml").CombinedOutput()
				require.NoError(t, err, "%s", out)
				require.Regexp(t, `Passed: [1-9]`, string(out))
			})
		}
	}
}
