// Package client talks to a Skillyard server's API.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

const (
	apiPrefix     = "/api/v1"
	maxErrorBytes = 16 << 20
)

// Client makes requests to one server with one token or key.
type Client struct {
	url, token string
	http       *http.Client
}

// Reply is an answer of the API: the fields that the command line reads, and all of it as it came.
type Reply[T any] struct {
	Value T
	Raw   json.RawMessage
}

// Error is the server's refusal.
type Error struct {
	Code     fault.Code        `json:"error_code"`
	Message  string            `json:"error_message"`
	Findings manifest.Findings `json:"findings"`
	Metadata Metadata          `json:"metadata"`
	Raw      json.RawMessage   `json:"-"`
	// RetryAfter is zero unless the server said how long to wait.
	RetryAfter time.Duration `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// CleanURL gives a server's address one spelling, or says why it is not one.
func CleanURL(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", fault.Field("url", "The server's address is a scheme and a host, such as https://skills.example.com.")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), apiPrefix), nil
}

// New returns a client of the server at an address from CleanURL.
func New(address, token string) *Client {
	// Following a redirect could hand the token to another server.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{url: address, token: token, http: &http.Client{CheckRedirect: stay}}
}

type request struct {
	method string
	path   []string
	// query leaves out its empty values.
	query  map[string]string
	header http.Header
	body   []byte
}

func get(query map[string]string, path ...string) request {
	return request{method: http.MethodGet, path: path, query: query}
}

func post(body any, path ...string) (request, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(body)
	return request{method: http.MethodPost, path: path, header: http.Header{"Content-Type": {"application/json"}}, body: encoded.Bytes()}, err
}

// send returns the body of a successful answer, which the caller closes.
func (c *Client) send(ctx context.Context, r request) (io.ReadCloser, error) {
	address := c.url + apiPrefix
	for _, segment := range r.path {
		address += "/" + url.PathEscape(segment)
	}
	out, err := http.NewRequestWithContext(ctx, r.method, address, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	query := url.Values{}
	for name, value := range r.query {
		if value != "" {
			query.Set(name, value)
		}
	}
	out.URL.RawQuery = query.Encode()
	maps.Copy(out.Header, r.header)
	out.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(out)
	if err != nil {
		return nil, fault.New(fault.Unavailable, "No answer came from %s: %v.", c.url, errors.Unwrap(err))
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer func() { _ = response.Body.Close() }()
		return nil, c.refusal(response)
	}
	return response.Body, nil
}

func (c *Client) refusal(response *http.Response) error {
	if location := response.Header.Get("Location"); location != "" {
		return fault.New(fault.Unavailable, "%s redirects to %s. Give the server's own address in --url.", c.url, location)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	refusal := &Error{Raw: body, RetryAfter: time.Duration(seconds) * time.Second}
	if err != nil || json.Unmarshal(body, refusal) != nil || refusal.Code == "" {
		return c.stranger(fmt.Sprint("HTTP ", response.StatusCode))
	}
	return refusal
}

func (c *Client) stranger(answer string) error {
	return fault.New(fault.Unavailable, "%s answered with %s, not as a Skillyard server does. Check the address, and any proxy on the way.", c.url, answer)
}

func (c *Client) cutOff(err error) error {
	return fault.New(fault.Unavailable, "The answer from %s was cut off: %v.", c.url, err)
}

func exchange[T any](ctx context.Context, c *Client, r request) (reply Reply[T], err error) {
	body, err := c.send(ctx, r)
	if err != nil {
		return reply, err
	}
	defer func() { _ = body.Close() }()
	if reply.Raw, err = io.ReadAll(body); err != nil {
		return reply, c.cutOff(err)
	}
	if json.Unmarshal(reply.Raw, &reply.Value) != nil {
		return reply, c.stranger("something other than the API's JSON")
	}
	return reply, nil
}
