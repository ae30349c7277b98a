package chat_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/agent/chat"
	ct "skillyard/internal/agent/chat/chattest"
	"skillyard/internal/fault"
)

var hello = []chat.Message{{Role: "user", Content: "Hello"}}

func ask(t *testing.T, url, key string, messages []chat.Message) (chat.Reply, error) {
	model, err := chat.New(chat.Settings{URL: url, Model: ct.Model, Key: key})
	require.NoError(t, err)
	return model.Complete(t.Context(), messages, nil)
}

func TestTheAddressIsTakenAsPeopleTypeIt(t *testing.T) {
	e := ct.Start(t, ct.Say("Hi"))
	for _, end := range []string{"", "/", " ", "/chat/completions", "/chat/completions/", "?api-version=1"} {
		reply, err := ask(t, e.URL+end, ct.Key+"\n", hello)
		require.NoError(t, err, end)
		require.EqualValues(t, "Hi", reply.Message.Content)
	}
	for _, url := range []string{"", "localhost:11434", "ftp://localhost", "http://me:secret@localhost"} {
		_, err := chat.New(chat.Settings{URL: url})
		require.Error(t, err, url)
	}
}

func TestABusyEndpointIsAskedAgainNoSoonerThanItSays(t *testing.T) {
	t.Parallel()
	e := ct.Start(t, ct.Fail(429, "rate_limit_exceeded", "Slow down.", "Retry-After", "1"), ct.Fail(503, "", "Busy."), ct.Say("Hi"))
	_, err := ask(t, e.URL, ct.Key, hello)
	require.NoError(t, err)
	requests := e.Requests()
	require.Len(t, requests, 3)
	require.GreaterOrEqual(t, requests[1].At.Sub(requests[0].At), time.Second)
}

func TestAnEndpointThatStaysBusyIsAskedFiveTimes(t *testing.T) {
	t.Parallel()
	e := ct.Start(t, ct.Fail(429, "rate_limit_exceeded", "Slow down."))
	_, err := ask(t, e.URL, ct.Key, hello)
	require.ErrorContains(t, err, "HTTP 429: Slow down.")
	require.Len(t, e.Requests(), 5)
}

func TestWhatNoWaitCuresIsAskedOnce(t *testing.T) {
	elsewhere := ct.Start(t, ct.Say("Hi"))
	raw := func(body string) ct.Turn {
		return func(w http.ResponseWriter, _ ct.Request) { _, _ = w.Write([]byte(body)) }
	}
	for want, turn := range map[string]ct.Turn{
		"wait of 1h0m0s":            ct.Fail(429, "rate_limit_exceeded", "Slow down.", "Retry-After", "3600"),
		"Out of credit":             ct.Fail(429, "insufficient_quota", "Out of credit."),
		"HTTP 404: No such model":   ct.Fail(404, "model_not_found", "No such model."),
		"redirects to":              ct.Fail(307, "", "", "Location", elsewhere.URL+"/chat/completions"),
		"chat completion: <html>":   raw("<html>"),
		`completion: {"choices":[]`: raw(`{"choices":[]}`),
		"more than 8 MiB":           raw(strings.Repeat(" ", 9<<20)),
	} {
		e := ct.Start(t, turn)
		_, err := ask(t, e.URL, ct.Key, hello)
		require.ErrorContains(t, err, want)
		require.True(t, fault.Is(err, chat.Failed))
		require.Len(t, e.Requests(), 1, want)
	}
	require.Empty(t, elsewhere.Requests())

	_, err := ask(t, elsewhere.URL+"?key=in-query", "sk-wrong", hello)
	require.ErrorContains(t, err, "/completions answered HTTP 401: Incorrect API key provided: Bearer [key]")
}

func TestASlowModelTimesOut(t *testing.T) {
	done := make(chan struct{})
	defer close(done)
	e := ct.Start(t, func(http.ResponseWriter, ct.Request) { <-done })
	model, err := chat.New(chat.Settings{URL: e.URL, Model: ct.Model, Key: ct.Key, Timeout: 50 * time.Millisecond})
	require.NoError(t, err)
	_, err = model.Complete(t.Context(), hello, nil)
	require.ErrorContains(t, err, "no answer in 50ms")
}

func TestALooseReplyIsReadAndGoesBackInAStrictForm(t *testing.T) {
	e := ct.Start(t, ct.Reply("stop", json.RawMessage(`{"content": [{"type": "text", "text": "One"}, {"type": "text", "text": " two"}],
		"reasoning_content": "Hm.", "tool_calls": [
		{"function": {"name": "a", "arguments": {"n": 12345678901234567890}}, "extra_content": {"signature":"s"}},
		{"id": "x", "function": {"name": "a.b c", "arguments": "{\"n\": "}},
		{"id": "x", "function": {"name": "", "arguments": null}}]}`)))
	reply, err := ask(t, e.URL, ct.Key, hello)
	require.NoError(t, err)
	messages := []chat.Message{hello[0], reply.Message.Replayable()}
	for _, call := range messages[1].ToolCalls {
		messages = append(messages, chat.Message{Role: "tool", ToolCallID: call.ID, Content: "{}"})
	}
	_, err = ask(t, e.URL, ct.Key, messages)
	require.NoError(t, err)
	sent := e.Requests()[1].Messages[1]
	require.Equal(t, []string{"One two", "Hm."}, []string{sent.Content, sent.Reasoning})
	require.Equal(t, `{"n":12345678901234567890}`, sent.ToolCalls[0].Function.Arguments)
	require.JSONEq(t, `{"signature":"s"}`, string(sent.ToolCalls[0].Extra))
}
