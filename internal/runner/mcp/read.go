package mcpskill

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxServerRequests bounds the replies that one stream can make us send.
const maxServerRequests = 8

// incoming is a JSON-RPC message from a server.
type incoming struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Result json.RawMessage `json:"result"`
	Error  *rpcError       `json:"error"`
}

func (m *incoming) answers(id json.RawMessage) bool {
	return m.Method == "" && (bytes.Equal(m.ID, id) || m.Error != nil && (m.ID == nil || string(m.ID) == "null"))
}

func (m *incoming) outcome() (json.RawMessage, error) {
	if m.Error != nil {
		return nil, m.Error
	}
	return m.Result, nil
}

func (l link) readJSON(body io.Reader, id json.RawMessage) (json.RawMessage, error) {
	data, err := io.ReadAll(io.LimitReader(body, l.maxOutputBytes+1))
	var m incoming
	switch {
	case err != nil:
		return nil, err
	case int64(len(data)) > l.maxOutputBytes:
		return nil, errTooLarge
	case json.Unmarshal(data, &m) != nil || !m.answers(id):
		return nil, errNotMCP
	}
	return m.outcome()
}

// readStream reads server-sent events up to the answer. The size limit is on all of them together.
func (l link) readStream(s *session, body io.Reader, id json.RawMessage) (json.RawMessage, error) {
	limited := &io.LimitedReader{R: body, N: l.maxOutputBytes + 1}
	lines := bufio.NewReader(limited)
	for asked := 0; ; {
		data, err := nextEvent(lines)
		var m incoming
		switch {
		case limited.N == 0:
			return nil, errTooLarge
		case errors.Is(err, io.EOF):
			return nil, io.ErrUnexpectedEOF
		case err != nil:
			return nil, err
		case json.Unmarshal(data, &m) != nil: // A keep-alive, or another kind of event.
		case m.answers(id):
			return m.outcome()
		case m.Method != "" && m.ID != nil && asked < maxServerRequests:
			asked++
			go l.tell(s, replyTo(m))
		}
	}
}

func nextEvent(lines *bufio.Reader) (data []byte, err error) {
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		if rest, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, rest...)
		} else if len(bytes.TrimSpace(line)) == 0 {
			return data, nil
		}
	}
}

// replyTo turns down whatever a server asks of us, so that its tool does not wait out the deadline.
func replyTo(request incoming) message {
	if request.Method == "ping" {
		return message{ID: request.ID, Result: json.RawMessage("{}")}
	}
	return message{ID: request.ID, Error: &rpcError{Code: jsonrpc.CodeMethodNotFound, Message: "This client only calls tools."}}
}
