package snippet

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const pythonCall = `import json
%[1]simport urllib.error
import urllib.request
%[2]s

def call_skill(arguments):
    request = urllib.request.Request(
        %[3]q,
        data=json.dumps({"input": arguments%[4]s}).encode(),
        headers={
            "Authorization": %[5]s,
            "Content-Type": "application/json",
        },
    )
    try:
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)["data"]
    except urllib.error.HTTPError as error:
        raise %[6]s(error.read().decode()) from None


`

// langChainTool does not use StructuredTool, which keeps an argument named "config" for itself.
const langChainTool = `class Skill(BaseTool):
    def _run(self, /, **arguments):
        return call_skill(arguments)


tool = Skill(
    name=%q,
    description=%q,
    args_schema=%s,
    handle_tool_error=True,
)

print(tool.invoke(%s))`

// Python needs only the standard library.
func (c Call) Python() string {
	return c.python("", "RuntimeError") + "print(call_skill(" + pythonLiteral(Input(c.Skill)) + "))"
}

// LangChain makes the skill a tool, whose errors go to the model, and calls it.
func (c Call) LangChain() string {
	return c.python("\nfrom langchain_core.tools import BaseTool, ToolException\n", "ToolException") +
		fmt.Sprintf(langChainTool, strings.ReplaceAll(c.Skill.Name, ".", "_"), c.Skill.Description,
			strings.ReplaceAll(pythonLiteral(withProperties(c.Skill.InputSchema)), "\n", "\n    "), pythonLiteral(Input(c.Skill)))
}

func (c Call) python(imports, exception string) string {
	importOS, key := "import os\n", `"Bearer " + os.environ["SKILLYARD_KEY"]`
	if c.Key != "" {
		importOS, key = "", strconv.Quote("Bearer "+c.Key)
	}
	var more string
	if c.Version != "" {
		more += `, "version": ` + strconv.Quote(c.Version)
	}
	if c.EndUser != "" {
		more += `, "user_id": ` + strconv.Quote(c.EndUser)
	}
	return fmt.Sprintf(pythonCall, importOS, imports, c.url(), more, key, exception)
}

// withProperties adds the keyword that LangChain reads from every schema.
func withProperties(raw json.RawMessage) json.RawMessage {
	var keywords map[string]json.RawMessage
	if json.Unmarshal(raw, &keywords) != nil || keywords == nil || keywords["properties"] != nil {
		return raw
	}
	keywords["properties"] = []byte("{}")
	return []byte(encode(keywords, ""))
}

var (
	jsonWord    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|true|false|null`)
	pythonWords = map[string]string{"true": "True", "false": "False", "null": "None"}
)

// pythonLiteral respells JSON. Go's string escapes are all Python's too, which JSON's are not.
func pythonLiteral(raw json.RawMessage) string {
	return jsonWord.ReplaceAllStringFunc(encode(raw, "    "), func(word string) string {
		if python, ok := pythonWords[word]; ok {
			return python
		}
		var text string
		_ = json.Unmarshal([]byte(word), &text) // The pattern matches only whole strings.
		return strconv.Quote(text)
	})
}
