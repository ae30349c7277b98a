// Package chattest is a scripted chat completions endpoint. It refuses the requests that OpenAI's
// refuses, and a history with arguments that are not JSON, as vLLM does. It shares no type with the client.
package chattest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"
)

// What a request must name.
const (
	Key   = "sk-for-tests-only"
	Model = "scripted"
)

type object = map[string]any

// Request is a request that passed the checks.
type Request struct {
	At       time.Time `json:"-"`
	Model    string
	Messages []Message
	Tools    []struct {
		Type     string
		Function struct {
			Name, Description string
			Parameters        struct{ Type string }
		}
	}
}

// Message is one of a request's messages.
type Message struct {
	Role, Content string
	Reasoning     string `json:"reasoning_content"`
	ToolCallID    string `json:"tool_call_id"`
	ToolCalls     []struct {
		ID, Type string
		Function struct{ Name, Arguments string }
		Extra    json.RawMessage `json:"extra_content"`
	} `json:"tool_calls"`
}

// ToolNames lists the tools that were offered.
func (r Request) ToolNames() (names []string) {
	for _, tool := range r.Tools {
		names = append(names, tool.Function.Name)
	}
	return names
}

// Results lists the contents of the tool messages.
func (r Request) Results() (results []string) {
	for _, m := range r.Messages {
		if m.Role == "tool" {
			results = append(results, m.Content)
		}
	}
	return results
}

var name = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// Fault says why the request would be refused, or is "".
func (r Request) Fault() string {
	if r.Model != Model || len(r.Messages) == 0 {
		return "model and messages are required"
	}
	if r.Tools != nil && len(r.Tools) == 0 || len(r.Tools) > 128 {
		return "Invalid 'tools': expected 1 to 128"
	}
	for i, tool := range r.Tools {
		f := tool.Function
		if tool.Type != "function" || !name.MatchString(f.Name) || slices.Index(r.ToolNames(), f.Name) != i ||
			len([]rune(f.Description)) > 1024 || f.Parameters.Type != "object" {
			return fmt.Sprintf("Invalid 'tools[%d].function'", i)
		}
	}
	const unanswered = "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'"
	waiting := map[string]bool{}
	for i, m := range r.Messages {
		switch {
		case !slices.Contains([]string{"system", "developer", "user", "assistant", "tool"}, m.Role):
			return fmt.Sprintf("Invalid 'messages[%d].role'", i)
		case m.Content == "" && len(m.ToolCalls) == 0:
			return fmt.Sprintf("Invalid 'messages[%d].content'", i)
		case m.Role == "tool" && !waiting[m.ToolCallID]:
			return "messages with role 'tool' must be a response to a preceding message with 'tool_calls'"
		case m.Role != "tool" && len(waiting) > 0:
			return unanswered
		}
		delete(waiting, m.ToolCallID)
		for j, c := range m.ToolCalls {
			if m.Role != "assistant" || c.Type != "function" || c.ID == "" || len(c.ID) > 40 || waiting[c.ID] ||
				!name.MatchString(c.Function.Name) || json.Unmarshal([]byte(c.Function.Arguments), &object{}) != nil {
				return fmt.Sprintf("Invalid 'messages[%d].tool_calls[%d]'", i, j)
			}
			waiting[c.ID] = true
		}
	}
	if len(waiting) > 0 {
		return unanswered
	}
	return ""
}

// Turn answers one request.
type Turn func(http.ResponseWriter, Request)

// Reply answers with a message, given as JSON or as a map, and counts 10 tokens in and 2 out.
func Reply(finishReason string, message any) Turn {
	return func(w http.ResponseWriter, _ Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{
			"id": "chatcmpl-1", "object": "chat.completion", "created": time.Now().Unix(), "model": Model,
			"choices": []object{{"index": 0, "message": message, "finish_reason": finishReason, "logprobs": nil}},
			"usage":   object{"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12},
		})
	}
}

// Say answers with words alone.
func Say(words string) Turn {
	return Reply("stop", object{"role": "assistant", "content": words, "refusal": nil})
}

// Call asks for calls, given as names and arguments in turn, with words unless they are "".
func Call(words string, calls ...string) Turn {
	message := object{"role": "assistant", "content": nil, "refusal": nil}
	if words != "" {
		message["content"] = words
	}
	var list []object
	for pair := range slices.Chunk(calls, 2) {
		list = append(list, object{"id": fmt.Sprint("call_", len(list)), "type": "function", "function": object{"name": pair[0], "arguments": pair[1]}})
	}
	message["tool_calls"] = list
	return Reply("tool_calls", message)
}

// Fail answers with an error. headers are names and values in turn.
func Fail(status int, code, message string, headers ...string) Turn {
	return func(w http.ResponseWriter, _ Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": message, "type": "invalid_request_error", "param": nil, "code": code}})
	}
}

// Endpoint plays a script. URL is its base.
type Endpoint struct {
	URL      string
	mu       sync.Mutex
	requests []Request
}

// Requests lists those that have been answered from the script.
func (e *Endpoint) Requests() []Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.requests)
}

// Start serves the turns in order, and the last again and again. A malformed request fails the test.
func Start(t testing.TB, script ...Turn) *Endpoint {
	e, mux := &Endpoint{}, http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		request := Request{At: time.Now()}
		if key := r.Header.Get("Authorization"); key != "Bearer "+Key {
			Fail(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+key)(w, request)
			return
		}
		err := json.NewDecoder(r.Body).Decode(&request)
		if fault := request.Fault(); err != nil || fault != "" {
			t.Errorf("the endpoint refused a request: %s (%v)", fault, err)
			Fail(http.StatusBadRequest, "invalid_value", fault)(w, request)
			return
		}
		e.mu.Lock()
		turn := script[min(len(e.requests), len(script)-1)]
		e.requests = append(e.requests, request)
		e.mu.Unlock()
		turn(w, request)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	e.URL = server.URL + "/v1"
	return e
}
