// Package foreign turns what was described elsewhere, such as an MCP server's tools or the operations
// of an OpenAPI document, into skills. Its subpackages each read one kind of description.
package foreign

import (
	"encoding/json"

	"skillyard/internal/manifest"
)

// MaxCandidates is the most tools or operations that one reading may hold.
const MaxCandidates = 2000

// Reading is what one server or document offers.
type Reading struct {
	// Title is what the server or document calls itself.
	Title      string      `json:"title,omitempty"`
	Candidates []Candidate `json:"candidates,omitempty"`
	Skipped    []Skipped   `json:"skipped,omitempty"`
	Secrets    []Secret    `json:"secrets,omitempty"`
}

// Candidate is a tool or operation that could become a skill. Its JSON form is stored.
// A reader need not mend or shorten its words.
type Candidate struct {
	// Key is the same in every reading: a tool's name, or "GET /pets".
	Key string `json:"key"`
	// Name is the name wanted, in any characters.
	Name        string   `json:"name"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	// A missing schema accepts any object.
	InputSchema  json.RawMessage    `json:"input_schema,omitempty"`
	OutputSchema json.RawMessage    `json:"output_schema,omitempty"`
	Idempotent   bool               `json:"idempotent,omitempty"`
	Endpoints    manifest.Endpoints `json:"endpoints"`
	// EnvVars names the team's secrets that Endpoints uses.
	EnvVars []string `json:"env_vars,omitempty"`
	// Notes are sentences on what was changed or left out on the way.
	Notes []string `json:"notes,omitempty"`
}

// Skipped is a tool or operation that cannot become a skill. Reason is a whole sentence.
type Skipped struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

// Secret is a credential that candidates need.
type Secret struct {
	// Key is what the description calls it, such as a security scheme's name. A reader's options bind a Key to another Name.
	Key string `json:"key"`
	// Name is the team's secret that the candidates use for it.
	Name string `json:"name"`
	// Purpose is a sentence on what to keep in it.
	Purpose string `json:"purpose"`
}
