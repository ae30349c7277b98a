//go:build python_clients

package web_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestPythonClients needs langchain-core and openapi-spec-validator; .ci/test-python-clients installs them.
func TestPythonClients(t *testing.T) {
	a := newAwkward(t)
	code := snippetsOf(a.post("/skills/text.echo/connect", "name", "Reader"))[2]
	a.run("python3", code+`
from langchain_core.utils.function_calling import convert_to_openai_tool
assert "text" in convert_to_openai_tool(tool)["function"]["parameters"]["properties"]
assert "INVALID_INPUT" in tool.invoke({"text": 1})`)

	validator := exec.CommandContext(t.Context(), "python3", "-m", "openapi_spec_validator", "-")
	validator.Stdin = strings.NewReader(a.get("/skills/text.echo/openapi.json").HTML)
	out, err := validator.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
