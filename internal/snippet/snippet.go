// Package snippet writes calls to a skill that work as pasted.
package snippet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"skillyard/internal/manifest"
	"skillyard/internal/schema"
	"skillyard/internal/text"
)

// What stands in, in a call for restricted data, for the caller's own words.
const (
	Purpose   = "Trying the skill"
	ConsentID = "YOUR_CONSENT_ID"
)

// Call is one call to a skill.
type Call struct {
	// Origin is the installation's address, such as "https://skills.example.com".
	Origin string
	Skill  *manifest.Manifest
	// Version and EndUser are sent only if set.
	Version, EndUser string
	// Key is empty except just after one was made. Code then reads it from $SKILLYARD_KEY.
	Key string
}

// Input is a skill's first example, or else one made up from its schema.
func Input(m *manifest.Manifest) json.RawMessage {
	if len(m.Examples) > 0 {
		return m.Examples[0].Input
	}
	return schema.Sample(m.InputSchema)
}

type request struct {
	Input     json.RawMessage `json:"input"`
	Version   string          `json:"version,omitempty"`
	EndUser   string          `json:"user_id,omitempty"`
	Purpose   string          `json:"purpose,omitempty"`
	ConsentID string          `json:"consent_id,omitempty"`
}

func (c Call) request() request {
	r := request{Input: Input(c.Skill), Version: c.Version, EndUser: c.EndUser}
	if c.Skill.Security.NeedsConsent() {
		r.Purpose, r.ConsentID = Purpose, ConsentID
	}
	return r
}

func (c Call) url() string { return c.Origin + "/api/v1/skills/" + c.Skill.Name + "/invoke" }

func (c Call) shellKey() string { return cmp.Or(c.Key, "$SKILLYARD_KEY") }

// Curl is a command for a POSIX shell.
func (c Call) Curl() string {
	return fmt.Sprintf("curl %s \\\n  -H \"Authorization: Bearer %s\" \\\n  -H 'Content-Type: application/json' \\\n  -d %s",
		shellQuote(c.url()), c.shellKey(), shellQuote(encode(c.request(), "")))
}

// CLI is the same call by the skillyard command.
func (c Call) CLI() string {
	lines := []string{"skillyard call " + c.Skill.Name, "--url " + shellQuote(c.Origin), `--token "` + c.shellKey() + `"`}
	if c.Version != "" {
		lines = append(lines, "--version "+shellQuote(c.Version))
	}
	if c.EndUser != "" {
		lines = append(lines, "--user-id="+shellQuote(c.EndUser))
	}
	if c.Skill.Security.NeedsConsent() {
		lines = append(lines, "--purpose "+shellQuote(Purpose), "--consent-id "+ConsentID)
	}
	return strings.Join(append(lines, "--input "+shellQuote(encode(Input(c.Skill), ""))), " \\\n  ")
}

// MCP is a client's settings. It names no version, since that would hold for every tool.
func (c Call) MCP() string {
	headers := map[string]string{"Authorization": "Bearer " + cmp.Or(c.Key, "AGENT_KEY")}
	if c.EndUser != "" {
		headers["Skillyard-User-Id"] = c.EndUser
	}
	if c.Skill.Security.NeedsConsent() {
		headers["Skillyard-Purpose"], headers["Skillyard-Consent-Id"] = Purpose, ConsentID
	}
	type server struct {
		Type    string            `json:"type"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	}
	return encode(map[string]any{"mcpServers": map[string]server{"skillyard": {"http", c.Origin + "/mcp", headers}}}, "  ")
}

func shellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func encode(value any, indent string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // Strings, and JSON from a manifest, always encode.
	return text.PlainJSON(strings.TrimSpace(out.String()))
}
