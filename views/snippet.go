package views

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/a-h/templ"

	"skillyard/views/ui"
)

// Snippet is a call to a skill, ready to paste into a shell.
type Snippet struct {
	// Origin is the installation's address, such as "https://skills.example.com".
	Origin string
	Skill  string
	Input  json.RawMessage
	// Version and EndUser are sent only if set.
	Version, EndUser string
	// Key is empty except just after one was made; the command then reads $SKILLYARD_KEY.
	Key string
}

// Curl writes the command.
func (s Snippet) Curl() (string, error) {
	var body strings.Builder
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		Input   json.RawMessage `json:"input"`
		Version string          `json:"version,omitempty"`
		EndUser string          `json:"user_id,omitempty"`
	}{s.Input, s.Version, s.EndUser})
	return fmt.Sprintf("curl %s \\\n  -H \"Authorization: Bearer %s\" \\\n  -H 'Content-Type: application/json' \\\n  -d %s",
		shellQuote(s.Origin+"/api/v1/skills/"+s.Skill+"/invoke"), cmp.Or(s.Key, "$SKILLYARD_KEY"),
		shellQuote(strings.TrimSpace(body.String()))), err
}

func shellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// curlBlock shows the command with a button that copies it.
func curlBlock(caption string, s Snippet) templ.Component {
	command, err := s.Curl()
	if err != nil {
		return templ.Raw("", err)
	}
	return ui.Code(caption, command)
}

// indented lays JSON out for reading, with its keys and numbers as they were written.
func indented(raw json.RawMessage) string {
	var out bytes.Buffer
	if json.Indent(&out, raw, "", "  ") != nil {
		return string(raw)
	}
	return out.String()
}
