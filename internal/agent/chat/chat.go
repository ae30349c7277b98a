// Package chat is a client of an OpenAI-compatible chat completions endpoint.
package chat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"skillyard/internal/agent/retry"
	"skillyard/internal/fault"
	"skillyard/internal/runner/remote"
	"skillyard/internal/text"
)

// Failed is the code of every error of the endpoint or the model.
const Failed fault.Code = "MODEL_FAILED"

// MaxTools is the most that one request may offer.
const MaxTools = 128

// ErrTooLong is in an error if the conversation does not fit the model's context.
var ErrTooLong = errors.New("the conversation is too long for the model")

const (
	route         = "/chat/completions"
	maxReplyBytes = 8 << 20
	maxQuoteChars = 500
)

// Settings name a model. Only URL and Model are required.
type Settings struct {
	// URL is the API's base, such as http://localhost:11434/v1, or the whole route.
	URL, Model, Key string
	// Timeout is for one request.
	Timeout time.Duration
	// Waiting hears of each pause before another try.
	Waiting func(cause error, wait time.Duration)
}

// Client asks one model.
type Client struct {
	settings Settings
	url      *url.URL
	http     *http.Client
}

// New refuses a URL that is not one.
func New(s Settings) (*Client, error) {
	u, err := url.Parse(strings.TrimSpace(s.URL))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
		return nil, errors.New("must be an http or https address with no password in it, such as http://localhost:11434/v1")
	}
	u.Path, s.Key = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), route)+route, strings.TrimSpace(s.Key)
	// Following a redirect could hand the key and the conversation to another server.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{settings: s, url: u, http: &http.Client{CheckRedirect: stay, Timeout: s.Timeout}}, nil
}

// Complete asks for the next message.
func (c *Client) Complete(ctx context.Context, messages []Message, tools []json.RawMessage) (Reply, error) {
	body, err := json.Marshal(struct {
		Model    string    `json:"model"`
		Messages []Message `json:"messages"`
		// An empty list is refused.
		Tools []json.RawMessage `json:"tools,omitempty"`
	}{c.settings.Model, messages, tools})
	if err != nil {
		return Reply{}, err
	}
	policy := retry.Policy{Tries: 5, LongestWait: time.Minute, Waiting: c.settings.Waiting}
	return retry.Do(ctx, policy, func() (Reply, error) { return c.post(ctx, body) })
}

func (c *Client) post(ctx context.Context, body []byte) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.settings.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.settings.Key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Reply{}, c.silence(errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return Reply{}, c.silence(err)
	case len(answer) > maxReplyBytes:
		return Reply{}, c.failure("answered with more than %d MiB.", maxReplyBytes>>20)
	case response.StatusCode != http.StatusOK:
		return Reply{}, c.refusal(response, answer)
	}
	var completion struct {
		Choices []Reply `json:"choices"`
		Usage   Usage   `json:"usage"`
	}
	if json.Unmarshal(answer, &completion) != nil || len(completion.Choices) == 0 {
		return Reply{}, c.failure("answered with something other than a chat completion: %s", c.quote(string(answer)))
	}
	completion.Choices[0].Usage = completion.Usage
	return completion.Choices[0], nil
}

// silence does not repeat a request that timed out, since the model may be at work on it still.
func (c *Client) silence(cause error) error {
	if errors.Is(cause, context.DeadlineExceeded) {
		return c.failure("gave no answer in %s. Raise --model-timeout if the model is slow.", c.settings.Timeout)
	}
	return retry.After(0, c.failure("gave no answer: %s.", c.quote(fmt.Sprint(cause))))
}

func (c *Client) refusal(response *http.Response, answer []byte) error {
	var body struct {
		Error struct {
			Message string
			Code    any
		}
	}
	_ = json.Unmarshal(answer, &body) // A body of another shape is quoted as it is.
	status, wait := response.StatusCode, remote.RetryAfter(response.Header)
	err := c.failure("answered HTTP %d: %s", status, c.quote(cmp.Or(body.Error.Message, string(answer), http.StatusText(status))))
	switch {
	case status/100 == 3:
		return c.failure("redirects to %s. Give its own address in --model-url.", c.quote(response.Header.Get("Location")))
	case body.Error.Code == "context_length_exceeded":
		err.Message += " Lower --history-chars or --result-chars."
		return err.Because(ErrTooLong)
	case body.Error.Code == "insufficient_quota": // A 429 that no wait cures.
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError:
		if wait > 0 {
			err.Message += fmt.Sprintf(" It asks for a wait of %s.", wait)
		}
		return retry.After(wait, err)
	}
	return err
}

// failure leaves out the address's query, which may hold a key.
func (c *Client) failure(format string, args ...any) *fault.Error {
	return fault.New(Failed, "%s://%s%s %s", c.url.Scheme, c.url.Host, c.url.Path, fmt.Sprintf(format, args...))
}

// quote hides the key, which an endpoint may repeat when it refuses it.
func (c *Client) quote(said string) string {
	if c.settings.Key != "" {
		said = strings.ReplaceAll(said, c.settings.Key, "[key]")
	}
	return text.Clip(text.OneLine(said), maxQuoteChars)
}
