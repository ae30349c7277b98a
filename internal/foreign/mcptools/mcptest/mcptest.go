// Package mcptest is an MCP server for tests, which lists whatever it is given, two tools to a page.
package mcptest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const pageSize = 2

// Server answers a call with the tool's name as text.
type Server struct {
	URL string

	mu     sync.Mutex
	tools  []string
	refuse func(r *http.Request, cursor string) int
}

// Start serves tools, each a JSON definition, on loopback until the test ends.
func Start(t testing.TB, tools ...string) *Server {
	s := &Server{tools: tools}
	listening := httptest.NewServer(s)
	t.Cleanup(listening.Close)
	s.URL = listening.URL + "/mcp"
	return s
}

// List replaces the tools.
func (s *Server) List(tools ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = tools
}

// Refuse has each request answered with the status that refuse returns, unless that is 0. Nil refuses none.
func (s *Server) Refuse(refuse func(r *http.Request, cursor string) int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refuse = refuse
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	tools, refuse := s.tools, s.refuse
	s.mu.Unlock()
	var m struct {
		ID     json.RawMessage
		Method string
		Params struct{ Cursor, Name string }
	}
	_ = json.NewDecoder(r.Body).Decode(&m)
	if refuse != nil {
		if status := refuse(r, m.Params.Cursor); status != 0 {
			w.WriteHeader(status)
			return
		}
	}
	result := "{}"
	switch m.Method {
	case "initialize":
		result = `{"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "Test tools", "version": "1"}}`
	case "tools/list":
		first, _ := strconv.Atoi(m.Params.Cursor)
		end, next := len(tools), ""
		if first+pageSize < end {
			end, next = first+pageSize, fmt.Sprintf(`, "nextCursor": "%d"`, first+pageSize)
		}
		result = `{"tools": [` + strings.Join(tools[min(first, end):end], ",") + "]" + next + "}"
	case "tools/call":
		name, _ := json.Marshal(m.Params.Name)
		result = fmt.Sprintf(`{"content": [{"type": "text", "text": %s}]}`, name)
	}
	if m.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, "result": %s}`, m.ID, result)
}

// Tool is a definition whose input has these properties, given as the members of a JSON object.
func Tool(name, description, properties string) string {
	return fmt.Sprintf(`{"name": %q, "description": %q, "inputSchema": {"type": "object", "properties": {%s}}}`, name, description, properties)
}

// Numbered is that many tools, named tool_0 and so on.
func Numbered(count int) (tools []string) {
	for n := range count {
		tools = append(tools, Tool(fmt.Sprint("tool_", n), "A tool for a test.", ""))
	}
	return tools
}
