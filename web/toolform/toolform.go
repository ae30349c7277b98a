// Package toolform writes tools in the forms that model APIs take, for both the API and MCP.
package toolform

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillyard/internal/app/tools"
	"skillyard/internal/manifest"
	"skillyard/internal/schema/portable"
	"skillyard/internal/text"
)

const (
	// MetaPrefix starts our keys in MCP's _meta.
	MetaPrefix = "skillyard/"
	// Some OpenAI-compatible servers refuse a longer description.
	openAIDescription = 1024
)

// All writes the chosen tools as "anthropic", "mcp" or else "openai", with no field that the API would not know.
func All(choices []tools.Choice, format, currency string) []any {
	written := make([]any, len(choices))
	for i, choice := range choices {
		switch format {
		case "anthropic":
			written[i] = anthropic(choice.Tool, currency)
		case "mcp":
			written[i] = MCP(choice.Tool, currency)
		default:
			written[i] = openAI(choice.Tool, currency)
		}
	}
	return written
}

func openAI(tool tools.Tool, currency string) any {
	type function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	}
	notes := text.Clip(notesOn(tool, currency), openAIDescription/2)
	description := text.Clip(tool.Manifest.Description, openAIDescription-utf8.RuneCountInString(notes)-len("\n\n…")) + "\n\n" + notes
	return struct {
		Type     string   `json:"type"`
		Function function `json:"function"`
	}{"function", function{tool.Name, description, tool.InputSchema}}
}

func anthropic(tool tools.Tool, currency string) any {
	schema, otherFields := portable.PlainNames(tool.InputSchema)
	return struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"input_schema"`
	}{tool.Name, strings.TrimSpace(tool.Manifest.Description + "\n\n" + notesOn(tool, currency) + "\n\n" + otherFields), schema}
}

// MCP writes a tool as tools/list gives it.
func MCP(tool tools.Tool, currency string) *sdk.Tool {
	m := tool.Manifest
	definition := &sdk.Tool{
		Name: tool.Name, Title: m.Title, Description: m.Description + "\n\n" + notesOn(tool, currency), InputSchema: tool.InputSchema, Annotations: annotationsOf(m),
		Meta: sdk.Meta{
			MetaPrefix + "skill": m.Name, MetaPrefix + "version": tool.Version,
			MetaPrefix + "price": map[string]any{"each": tool.Price.Each, "per": tool.Price.Noun(), "at_most": tool.Price.Ceiling(), "currency": currency},
		},
	}
	if tool.OutputSchema != nil {
		definition.OutputSchema = tool.OutputSchema
	}
	return definition
}

func notesOn(tool tools.Tool, currency string) string {
	return strings.Join(append([]string{"Price: " + tool.Price.PhraseIn(currency) + "."}, Hints(tool)...), "\n\n")
}

// Hints is what a model should know before it calls a tool.
func Hints(tool tools.Tool) []string {
	if !tool.Manifest.Security.NeedsConsent() {
		return tool.Hints
	}
	return append([]string{"Restricted data: each call needs purpose and consent_id, beside the input. " +
		"Over MCP they go in _meta as skillyard/purpose and skillyard/consent_id, or in the headers Skillyard-Purpose and Skillyard-Consent-Id."}, tool.Hints...)
}

// annotationsOf calls a skill read-only just when it has no way to reach anything. Clients skip
// asking their user on the strength of that.
func annotationsOf(m *manifest.Manifest) *sdk.ToolAnnotations {
	local := m.Kind == manifest.Python || m.Kind == manifest.WASM
	sealed := m.Kind == manifest.Instructions || local && len(m.Security.Egress)+len(m.EnvVars)+len(m.Dependencies) == 0
	return &sdk.ToolAnnotations{Title: m.Title, IdempotentHint: m.Limits.Idempotent, ReadOnlyHint: sealed, OpenWorldHint: new(!sealed)}
}
