package web_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"skillyard/internal/schema"
	"skillyard/internal/servertest"
)

const (
	awkwardInput = `{"text": "it's \"$HOME\" $(id) ` + "`id`" + ` %s !! \\n\n中文 😀 <b>&\u2028 true /", "config": {"on": true, "off": null, "rate": [0.1234567890123456789012, -2.5]}, "tree": {"id": 12345678901234567890, "kids": [{"id": 1}]}}`
	awkwardSpec  = `security: {requires_auth: true}
input_schema:
  type: object
  properties: {text: {type: string, description: "Has \"quotes\"."}, config: {type: object}, tree: {$ref: "#/$defs/tree"}}
  $defs: {tree: {type: object, properties: {id: {type: integer}, kids: {type: array, items: {$ref: "#/$defs/tree"}}}}}
examples: [{input: ` + awkwardInput + `}]`
)

// awkward is a skill whose example is hard to quote, and a person who may connect it.
type awkward struct {
	*browser
	agent    *servertest.Client
	received chan []byte
}

func newAwkward(t *testing.T) awkward {
	s, received := servertest.Start(t), make(chan []byte, 100)
	upstream := servertest.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- body
		r.Body = io.NopCloser(bytes.NewReader(body))
		servertest.Echo(w, r)
	})
	agent := s.Market(servertest.HTTPSpec("text.echo", upstream, awkwardSpec), "", "1")
	for len(received) > 0 {
		<-received
	}
	s.Member("buyer", "owner")
	return awkward{browserOf(t, s, "owner@buyer.example"), agent, received}
}

// snippetsOf gives curl, Python, LangChain, the CLI and MCP, in that order.
func snippetsOf(p page) []string { return p.find(`(?s)<pre tabindex="0"><code>(.*?)</code>`) }

func (a awkward) run(interpreter, code string, env ...string) {
	a.t.Helper()
	command := exec.CommandContext(a.t.Context(), interpreter, "-c", code)
	command.Env = append(append(command.Environ(), "no_proxy=127.0.0.1", "PYTHONUTF8=1"), env...)
	out, err := command.CombinedOutput()
	require.NoError(a.t, err, "%s\n%s", code, out)
	require.Contains(a.t, string(out), "中文")
	require.Contains(a.t, string(out), "0.1234567890123456789012")
	a.gotTheExample()
}

func (a awkward) gotTheExample() {
	a.t.Helper()
	require.Len(a.t, a.received, 1)
	want, err := schema.Decode([]byte(awkwardInput))
	require.NoError(a.t, err)
	got, err := schema.Decode(<-a.received)
	require.NoError(a.t, err)
	require.Equal(a.t, want, got)
}

type withHeaders map[string]string

func (headers withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range headers {
		r.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(r)
}

func TestEverySnippetWorksAsPasted(t *testing.T) {
	a := newAwkward(t)
	program, bin := servertest.Command(t), t.TempDir()
	require.NoError(t, os.Symlink(program.Path, filepath.Join(bin, "skillyard")))
	env := append(program.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	withKey := snippetsOf(a.post("/skills/text.echo/connect", "name", "Reader"))
	for key, snippets := range map[string][]string{"": withKey, a.agent.Token: snippetsOf(a.get("/skills/text.echo?version=1.0.0"))} {
		a.run("sh", snippets[0], "SKILLYARD_KEY="+key)
		a.run("python3", snippets[1], "SKILLYARD_KEY="+key)
		a.run("sh", snippets[3], append(env, "SKILLYARD_KEY="+key)...)
	}

	out, err := exec.CommandContext(t.Context(), "python3", "-c", "import ast, sys; ast.parse(sys.argv[1])", withKey[2]).CombinedOutput()
	require.NoError(t, err, "the LangChain snippet is Python: %s", out)

	var settings struct {
		Servers map[string]struct {
			URL     string
			Headers withHeaders
		} `json:"mcpServers"`
	}
	require.NoError(t, json.Unmarshal([]byte(withKey[4]), &settings))
	server := settings.Servers["skillyard"]
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).
		Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: server.URL, HTTPClient: &http.Client{Transport: server.Headers}}, nil)
	require.NoError(t, err)
	_, err = session.CallTool(t.Context(), &sdk.CallToolParams{Name: "text_echo", Arguments: json.RawMessage(awkwardInput)})
	require.NoError(t, err)
	require.NoError(t, session.Close())
	a.gotTheExample()
}

func TestASkillsOpenAPIDocumentDescribesARealCall(t *testing.T) {
	a := newAwkward(t)
	reply := a.agent.Get("/skills/text.echo/openapi.json").Want(http.StatusOK)
	require.JSONEq(t, reply.Body, a.get("/skills/text.echo/openapi.json").HTML)
	require.Equal(t, a.origin, reply.At("servers.0.url"))
	var document struct {
		Components json.RawMessage
		Paths      map[string]map[string]struct {
			RequestBody struct {
				Content map[string]struct{ Example json.RawMessage }
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &document))
	fits := func(component, body string) bool {
		compiled, err := schema.Compile([]byte(`{"$ref": "#/components/schemas/` + component + `", "components": ` + string(document.Components) + `}`))
		require.NoError(t, err)
		value, err := schema.Decode([]byte(body))
		require.NoError(t, err)
		return compiled.Validate(value) == nil
	}
	example := document.Paths["/api/v1/skills/text.echo/invoke"]["post"].RequestBody.Content["application/json"].Example
	require.True(t, fits("InvokeRequest", string(example)))
	require.True(t, fits("Result", a.agent.Post("/skills/text.echo/invoke", example).Want(http.StatusOK).Body))

	const wrong = `{"user_id": "u", "input": {"tree": {"kids": [{"kids": [{"id": "deep"}]}]}}}`
	require.False(t, fits("InvokeRequest", wrong))
	require.True(t, fits("Problem", a.agent.Post("/skills/text.echo/invoke", json.RawMessage(wrong)).Want(http.StatusBadRequest).Body))
}
