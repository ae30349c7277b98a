package tools

import (
	"encoding/json"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
	"skillyard/internal/schema/portable"
)

// Tool is a skill at the version and price that one caller would get.
type Tool struct {
	Name     string
	SkillID  int64
	Version  string
	Manifest *manifest.Manifest
	Price    money.Price
	Hints    []string
	// InputSchema is one that every client takes. Calls are checked against the manifest's.
	InputSchema json.RawMessage
	// OutputSchema is nil unless every successful answer to this caller fits it, since clients
	// throw away one that does not.
	OutputSchema json.RawMessage
}

// Name is a skill's name as a tool. Model APIs allow no dots.
func Name(skill string) string { return strings.ReplaceAll(skill, ".", "_") }

type safeSchemas struct{ input, output json.RawMessage }

func (s *Service) toolOf(actor authz.Actor, skill *admitted) Tool {
	target := skill.Target
	key := target.Content()
	safe, known := s.schemas.Get(key)
	if !known {
		safe = safeSchemas{portable.Input(target.Manifest.InputSchema), promisedOutput(target.Manifest)}
		s.schemas.Set(key, safe)
	}
	if actor.MaxResultChars > 0 || actor.MaxResultItems > 0 {
		safe.output = nil // An answer that was cut may not fit.
	}
	return Tool{
		Name: skill.toolName, SkillID: skill.id, Version: target.Version, Manifest: target.Manifest,
		Price: target.Price, Hints: target.Hints, InputSchema: safe.input, OutputSchema: safe.output,
	}
}

func promisedOutput(m *manifest.Manifest) json.RawMessage {
	// An empty answer, another skill's, or a long call's handle need not fit this skill's schema.
	if m.Fallback.Strategy != "" || m.Fallback.Skill != "" || gateway.Long(m) {
		return nil
	}
	output := portable.Output(m.OutputSchema)
	if m.Kind == manifest.MCP {
		// A result that passes through has structured content for sure only if plain content would break the schema.
		var top struct{ Required []string }
		if json.Unmarshal(output, &top) != nil || !slices.ContainsFunc(top.Required, func(name string) bool { return name != "content" }) {
			return nil
		}
	}
	return output
}
