package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// MCP posts one message to /mcp, and gives deliver each message that comes back.
func (c *Client) MCP(ctx context.Context, header http.Header, message []byte, deliver func(message []byte)) error {
	out, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/mcp", bytes.NewReader(message))
	if err != nil {
		return err
	}
	out.Header = header
	header.Set("Authorization", "Bearer "+c.token)
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	response, err := c.http.Do(out)
	if err != nil {
		return fault.New(fault.Unavailable, "No answer came from %s: %v.", c.url, errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return c.relayEvents(response.Body, deliver)
	}
	body, err := io.ReadAll(response.Body)
	var envelope struct{ JSONRPC string }
	switch {
	case err != nil:
		return c.cutOff(err)
	case json.Unmarshal(body, &envelope) == nil && envelope.JSONRPC != "", json.Valid(body) && bytes.HasPrefix(body, []byte("[")):
		deliver(body)
	case response.StatusCode == http.StatusBadRequest && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain"):
		return fault.New(fault.InvalidRequest, "%s", text.Clip(strings.TrimSpace(string(body)), 300))
	case response.StatusCode >= http.StatusMultipleChoices:
		response.Body = io.NopCloser(bytes.NewReader(body))
		return c.refusal(response)
	case response.StatusCode != http.StatusAccepted:
		return c.stranger(fmt.Sprint("HTTP ", response.StatusCode))
	}
	return nil
}

// relayEvents relies on the server's putting each message on one line.
func (c *Client) relayEvents(stream io.Reader, deliver func([]byte)) error {
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return c.cutOff(err)
		}
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok && json.Valid(data) {
			deliver(data)
		}
	}
}
