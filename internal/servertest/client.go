package servertest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var background = context.Background()

// Client talks to the API with one token or key. It is safe for concurrent use.
type Client struct {
	t     testing.TB
	URL   string
	Token string
	HTTP  *http.Client
}

// Object is a JSON object.
type Object = map[string]any

// Form is a multipart body. A []byte is sent as a file, a string as a plain field.
type Form map[string]any

// NewClient returns a client of the server at url.
func NewClient(t testing.TB, url, token string) *Client {
	transport := &http.Transport{MaxIdleConnsPerHost: 128}
	t.Cleanup(transport.CloseIdleConnections)
	return &Client{t: t, URL: url, Token: token, HTTP: &http.Client{Transport: transport}}
}

// As returns a client of the same server with another token or key.
func (c *Client) As(token string) *Client {
	other := *c
	other.Token = token
	return &other
}

// On returns a client with the same token of the server that other talks to.
func (c *Client) On(other *Client) *Client { return other.As(c.Token) }

// Try sends a request to a path below /api/v1. body is nil, a Form, a string sent as it is, or
// anything else as JSON. headers are names and values in turn.
func (c *Client) Try(method, path string, body any, headers ...string) (*Reply, error) {
	payload, contentType, err := encode(body)
	if err != nil {
		return nil, err
	}
	r, err := http.NewRequestWithContext(background, method, c.URL+"/api/v1"+path, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	// Without this, the transport would repeat a keyed request by itself.
	r.GetBody = nil
	r.Header.Set("Content-Type", contentType)
	if c.Token != "" {
		r.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.HTTP.Do(r)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return &Reply{t: c.t, Status: response.StatusCode, Header: response.Header, Body: string(text)}, err
}

// Do is Try for a request that must get an answer.
func (c *Client) Do(method, path string, body any, headers ...string) *Reply {
	c.t.Helper()
	reply, err := c.Try(method, path, body, headers...)
	require.NoError(c.t, err)
	return reply
}

// Get is Do with GET.
func (c *Client) Get(path string) *Reply {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil)
}

// Post is Do with POST.
func (c *Client) Post(path string, body any, headers ...string) *Reply {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body, headers...)
}

func encode(body any) (payload []byte, contentType string, err error) {
	switch body := body.(type) {
	case nil:
	case string:
		payload = []byte(body)
	case Form:
		return encodeForm(body)
	default:
		payload, err = json.Marshal(body)
	}
	return payload, "application/json", err
}

func encodeForm(form Form) ([]byte, string, error) {
	var buffer bytes.Buffer
	w := multipart.NewWriter(&buffer)
	for name, value := range form {
		file, isFile := value.([]byte)
		if !isFile {
			_ = w.WriteField(name, fmt.Sprint(value))
		} else if part, err := w.CreateFormFile(name, name); err == nil {
			_, _ = part.Write(file)
		}
	}
	err := w.Close()
	return buffer.Bytes(), w.FormDataContentType(), err
}

// Reply is an answer of the API.
type Reply struct {
	t      testing.TB
	Status int
	Header http.Header
	Body   string
}

// Want fails the test unless the reply has that status.
func (r *Reply) Want(status int) *Reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "%.2000s", r.Body)
	return r
}

// WantError fails the test unless the reply is that error.
func (r *Reply) WantError(status int, code string) *Reply {
	r.t.Helper()
	require.Equal(r.t, code, r.Want(status).At("error_code"), "%.2000s", r.Body)
	return r
}

// At returns the value at a path such as "items.0.name": a string as it is, anything else as JSON,
// and "" if there is none.
func (r *Reply) At(path string) string {
	value := json.RawMessage(r.Body)
	for step := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var array []json.RawMessage
		if i, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &array) == nil && i < len(array) {
			value = array[i]
		} else if json.Unmarshal(value, &object) == nil {
			value = object[step]
		} else {
			return ""
		}
	}
	var text string
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

// Each returns one field of every object in the array at path.
func (r *Reply) Each(path, field string) (values []string) {
	for i := 0; r.At(fmt.Sprintf("%s.%d", path, i)) != ""; i++ {
		values = append(values, r.At(fmt.Sprintf("%s.%d.%s", path, i, field)))
	}
	return values
}
