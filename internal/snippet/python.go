package snippet

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const pythonCall = `import json
%[1]simport urllib.error
import urllib.request
%[2]s

%[7]sdef call_skill(arguments):
    request = urllib.request.Request(
        %[3]q,
        data=%[8]s({"input": arguments%[4]s}).encode(),
        headers={
            "Authorization": %[5]s,
            "Content-Type": "application/json",
        },
    )
    try:
        with urllib.request.urlopen(request) as reply:
            %[9]s
    except urllib.error.HTTPError as error:
        raise %[6]s(error.read().decode()) from None


`

// pythonPoll reads the answer of a skill that may finish later. A poll is free, and is 200 however the call stands.
const pythonPoll = `result = json.load(reply%[1]s)
        while result["status"] == "pending":
            time.sleep(1)
            poll = urllib.request.Request(
                %[2]q + result["metadata"]["call_id"],
                headers=request.headers,
            )
            with urllib.request.urlopen(poll) as reply:
                result = json.load(reply%[1]s)
        if result["status"] == "error":
            raise %[3]s(result["error_code"] + ": " + result["error_message"])
        return result["data"]`

// pythonToJSON writes a Decimal digit for digit, which json.dumps cannot.
const pythonToJSON = `def to_json(value):
    if isinstance(value, dict):
        return "{%s}" % ", ".join(f"{to_json(k)}: {to_json(v)}" for k, v in value.items())
    if isinstance(value, (list, tuple)):
        return "[%s]" % ", ".join(map(to_json, value))
    return str(value) if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)


`

// langChainTool does not use StructuredTool, which keeps an argument named "config" for itself.
const langChainTool = `class Skill(BaseTool):
    def _run(self, /, **arguments):
        return %s


tool = Skill(
    name=%q,
    description=%q,
    args_schema=%s,
    handle_tool_error=True,
)

print(tool.invoke(%s))`

// Python needs only the standard library.
func (c Call) Python() string {
	return c.python("", "RuntimeError") + "print(call_skill(" + pythonLiteral(Input(c.Skill), true) + "))"
}

// LangChain makes the skill a tool, whose errors go to the model, and calls it.
func (c Call) LangChain() string {
	result := "call_skill(arguments)"
	if c.hasDecimals() {
		result = "to_json(" + result + ")"
	}
	return c.python("\nfrom langchain_core.tools import BaseTool, ToolException\n", "ToolException") +
		fmt.Sprintf(langChainTool, result, strings.ReplaceAll(c.Skill.Name, ".", "_"), c.Skill.Description,
			strings.ReplaceAll(pythonLiteral(withProperties(c.Skill.InputSchema), false), "\n", "\n    "), pythonLiteral(Input(c.Skill), true))
}

func (c Call) python(imports, exception string) string {
	standard, key := "import os\n", `"Bearer " + os.environ["SKILLYARD_KEY"]`
	if c.Key != "" {
		standard, key = "", strconv.Quote("Bearer "+c.Key)
	}
	var more string
	if c.Version != "" {
		more += `, "version": ` + strconv.Quote(c.Version)
	}
	if c.EndUser != "" {
		more += `, "user_id": ` + strconv.Quote(c.EndUser)
	}
	if c.Skill.Security.NeedsConsent() {
		more += fmt.Sprintf(`, "purpose": %q, "consent_id": %q`, Purpose, ConsentID)
	}
	helper, write, read := "", "json.dumps", ""
	if c.hasDecimals() {
		imports, helper, write, read = "from decimal import Decimal\n"+imports, pythonToJSON, "to_json", ", parse_float=Decimal"
	}
	answer := "return json.load(reply" + read + `)["data"]`
	if c.Skill.AnswersLater() {
		standard, answer = standard+"import time\n", fmt.Sprintf(pythonPoll, read, c.Origin+"/api/v1/calls/", exception)
	}
	return fmt.Sprintf(pythonCall, standard, imports, c.url(), more, key, exception, helper, write, answer)
}

// hasDecimals reports whether the skill is known to take or give numbers that a float could round.
func (c Call) hasDecimals() bool {
	texts := []json.RawMessage{c.Skill.InputSchema, c.Skill.OutputSchema, Input(c.Skill)}
	return slices.ContainsFunc(texts, func(raw json.RawMessage) bool {
		return slices.ContainsFunc(jsonWord.FindAllString(string(raw), -1), func(word string) bool { return word == `"number"` || isDecimal(word) })
	})
}

func isDecimal(word string) bool {
	return word[0] != '"' && pythonWords[word] == "" && strings.ContainsAny(word, ".eE")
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
	jsonWord    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|true|false|null|-?\d[\d.eE+-]*`)
	pythonWords = map[string]string{"true": "True", "false": "False", "null": "None"}
)

// pythonLiteral respells JSON. Go's string escapes are all Python's too, which JSON's are not.
// If exact is set, fractions become Decimals.
func pythonLiteral(raw json.RawMessage, exact bool) string {
	return jsonWord.ReplaceAllStringFunc(encode(raw, "    "), func(word string) string {
		if python, ok := pythonWords[word]; ok {
			return python
		}
		if exact && isDecimal(word) {
			return `Decimal("` + word + `")`
		}
		if word[0] != '"' {
			return word
		}
		var text string
		_ = json.Unmarshal([]byte(word), &text) // The pattern matches only whole strings.
		return strconv.Quote(text)
	})
}
