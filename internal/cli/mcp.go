package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"skillyard/internal/client"
	"skillyard/internal/fault"
)

// answerTimeout is for requests that run no skill. The server keeps the deadline of those that do.
const answerTimeout = 30 * time.Second

var errWithdrawn = errors.New("the client cancelled the request")

type mcpCommand struct{ connection }

// bridge passes messages on as they are, so that it serves whichever revisions the server does.
type bridge struct {
	server   *client.Client
	terminal Terminal
	// running maps a request's id to its context.CancelCauseFunc.
	running sync.Map

	mu sync.Mutex
	// revision is what the handshake agreed, if there was one.
	revision string
}

// rpcMessage is the little that the bridge reads of a message.
type rpcMessage struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name      string
		RequestID json.RawMessage
		Meta      struct {
			Revision string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	}
}

func (c *mcpCommand) Run(ctx context.Context, t Terminal) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	b := &bridge{server: server, terminal: t}
	ended := make(chan error, 1)
	go func() { ended <- b.serve(ctx) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done(): // A signal is how many clients say that they are done.
		return nil
	}
}

// serve returns once the input has ended and every request is answered.
func (b *bridge) serve(ctx context.Context) error {
	var requests sync.WaitGroup
	defer requests.Wait()
	for lines := bufio.NewReader(b.terminal.In); ; {
		line, err := lines.ReadBytes('\n')
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 {
			b.take(ctx, line, &requests)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (b *bridge) take(ctx context.Context, line []byte, requests *sync.WaitGroup) {
	if !json.Valid(line) {
		b.refuse(nil, jsonrpc.CodeParseError, "The line is not JSON.")
		return
	}
	var m rpcMessage
	_ = json.Unmarshal(line, &m) // The server judges a message of another shape.
	if m.Method == "notifications/cancelled" {
		if cancel, ok := b.running.Load(string(m.Params.RequestID)); ok {
			cancel.(context.CancelCauseFunc)(errWithdrawn)
		}
		return
	}
	ctx, cancel := context.WithCancelCause(ctx)
	b.running.Store(string(m.ID), cancel)
	requests.Go(func() {
		defer cancel(nil)
		defer b.running.Delete(string(m.ID))
		switch err := b.forward(ctx, m, line); {
		case err == nil || errors.Is(context.Cause(ctx), errWithdrawn):
		case m.ID == nil && m.Method != "":
			b.mu.Lock()
			defer b.mu.Unlock()
			b.terminal.note("skillyard: %v", err)
		case fault.Is(err, fault.InvalidRequest):
			b.refuse(m.ID, jsonrpc.CodeInvalidRequest, err.Error())
		default:
			b.refuse(m.ID, jsonrpc.CodeInternalError, err.Error())
		}
	})
}

func (b *bridge) forward(ctx context.Context, m rpcMessage, line []byte) error {
	header := http.Header{"Mcp-Method": {m.Method}, "Mcp-Name": {m.Params.Name}}
	b.mu.Lock()
	header.Set("Mcp-Protocol-Version", cmp.Or(m.Params.Meta.Revision, b.revision))
	b.mu.Unlock()
	if m.Method != "tools/call" && m.Method != "" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, answerTimeout)
		defer cancel()
	}
	return b.server.MCP(ctx, header, line, func(answer []byte) {
		var hello struct {
			Result struct{ ProtocolVersion string }
		}
		if m.Method == "initialize" && json.Unmarshal(answer, &hello) == nil {
			b.mu.Lock()
			b.revision = hello.Result.ProtocolVersion
			b.mu.Unlock()
		}
		b.write(json.RawMessage(answer))
	})
}

func (b *bridge) refuse(id json.RawMessage, code int64, message string) {
	b.write(map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: message}})
}

// write puts a message on one line. The terminal keeps a failure to write for the exit status.
func (b *bridge) write(message any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	encoder := json.NewEncoder(b.terminal.Out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(message)
}
