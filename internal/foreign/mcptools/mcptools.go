// Package mcptools reads the tools of an MCP server.
package mcptools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/foreign"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	mcpskill "skillyard/internal/runner/mcp"
)

const maxToolName = 200

// Limits bound one reading. Time and Bytes are for all of its pages together.
type Limits struct {
	Time         time.Duration
	Bytes        int64
	Pages, Tools int
}

// StatedLimits are those that docs/importing.md gives.
var StatedLimits = Limits{Time: 30 * time.Second, Bytes: 16 << 20, Pages: 1000, Tools: foreign.MaxCandidates}

// Server is where tools are read, and then called.
type Server struct {
	// Endpoints has the address and headers, which may use EnvVars.
	Endpoints   manifest.Endpoints
	EnvVars     []string
	Environment *gateway.Environment
}

// Read returns all of a server's tools or an error, never a part of them: a tool that a reading lacks is gone.
func Read(ctx context.Context, guard *egress.Guard, server Server, limits Limits) (foreign.Reading, error) {
	// A session of its own, since a server may fix its tools when a session begins.
	client := mcpskill.New(guard, limits.Bytes)
	defer client.Close()
	limited, cancel := context.WithTimeout(ctx, limits.Time)
	defer cancel()
	r := &reader{server: server, limits: limits, cursors: map[string]bool{}, seen: map[string]string{}}
	attempt := gateway.Attempt{Program: &gateway.Program{Manifest: &manifest.Manifest{Endpoints: server.Endpoints}}, Environment: server.Environment}
	title, err := client.ListTools(limited, attempt, r.turn)
	switch {
	case err == nil:
		r.Title = title
		return r.Reading, nil
	case ctx.Err() != nil:
		return foreign.Reading{}, ctx.Err()
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		return foreign.Reading{}, refusal("The MCP server did not list its tools within the limit of %v.", limits.Time)
	}
	return foreign.Reading{}, refusal("%s", fault.From(err).Message)
}

func refusal(format string, args ...any) error { return fault.Field("mcp_url", format, args...) }

type reader struct {
	foreign.Reading
	server       Server
	limits       Limits
	bytes        int64
	pages, tools int
	cursors      map[string]bool
	// seen has each tool's definition, by name.
	seen map[string]string
}

func (r *reader) turn(result json.RawMessage) (*string, error) {
	var page struct {
		Tools      *[]json.RawMessage
		NextCursor string
	}
	if err := json.Unmarshal(result, &page); err != nil || page.Tools == nil {
		return nil, refusal("The MCP server answered with something that is not a list of tools.")
	}
	r.pages, r.tools, r.bytes = r.pages+1, r.tools+len(*page.Tools), r.bytes+int64(len(result))
	switch {
	case r.bytes > r.limits.Bytes:
		return nil, refusal("The MCP server's list of tools is larger than the limit of %d bytes.", r.limits.Bytes)
	case r.tools > r.limits.Tools:
		return nil, refusal("The MCP server lists more than the limit of %d tools.", r.limits.Tools)
	case r.cursors[page.NextCursor]:
		return nil, refusal("The MCP server's pages never end: page %d gives a cursor that it gave before.", r.pages)
	case page.NextCursor != "" && r.pages == r.limits.Pages:
		return nil, refusal("The MCP server's list goes on past the limit of %d pages.", r.limits.Pages)
	}
	for i, definition := range *page.Tools {
		r.add(strings.ToValidUTF8(string(definition), "\uFFFD"), fmt.Sprintf("Tool %d of page %d", i+1, r.pages))
	}
	if page.NextCursor == "" {
		return nil, nil
	}
	r.cursors[page.NextCursor] = true
	return &page.NextCursor, nil
}

func (r *reader) add(definition, place string) {
	var tool struct {
		Name, Title, Description  string
		InputSchema, OutputSchema json.RawMessage
		Annotations               struct {
			Title                        string
			ReadOnlyHint, IdempotentHint bool
		}
		Execution struct{ TaskSupport string }
	}
	_ = json.Unmarshal([]byte(definition), &tool) // A field of the wrong type counts as missing.
	skip := func(key, reason string) { r.Skipped = append(r.Skipped, foreign.Skipped{Key: key, Reason: reason}) }
	earlier, twice := r.seen[tool.Name]
	switch {
	case tool.Name == "":
		skip(place, "It has no name.")
		return
	case earlier == definition: // Pages overlap when a list changes while it is read.
		return
	case twice:
		skip(tool.Name, "An earlier tool has the same name, so a call could not tell them apart.")
		return
	case utf8.RuneCountInString(tool.Name) > maxToolName || tool.Name != strings.TrimSpace(tool.Name) || strings.ContainsFunc(tool.Name, unicode.IsControl):
		skip(tool.Name, fmt.Sprintf("Its name cannot be sent in a call: it has over %d characters, a control character, or a space at one end.", maxToolName))
	case tool.Execution.TaskSupport == "required":
		skip(tool.Name, "It runs only as an MCP task, and skills make plain calls.")
	default:
		endpoints := r.server.Endpoints
		endpoints.Tool = tool.Name
		r.Candidates = append(r.Candidates, foreign.Candidate{
			Key: tool.Name, Name: tool.Name, Title: cmp.Or(tool.Title, tool.Annotations.Title), Description: tool.Description,
			InputSchema: tool.InputSchema, OutputSchema: tool.OutputSchema, Endpoints: endpoints, EnvVars: r.server.EnvVars,
			Idempotent: tool.Annotations.ReadOnlyHint || tool.Annotations.IdempotentHint,
		})
	}
	r.seen[tool.Name] = definition
}
