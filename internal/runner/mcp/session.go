package mcpskill

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	lastWithHandshake = "2025-11-25"
	withoutHandshake  = "2026-07-28"
)

var (
	clientInfo     = json.RawMessage(`{"name":"skillyard","version":"1"}`)
	noCapabilities = json.RawMessage(`{}`)
)

// session is what was agreed with a server. id is empty if the server keeps no sessions.
type session struct {
	id, revision string
	lastRequest  atomic.Int64
	// greeting is the server's answer to the handshake.
	greeting json.RawMessage
	// opener is the link that made it, kept in order to end it.
	opener link
}

// message is a JSON-RPC message that we send.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  any             `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`

	tool string
}

// params is those of every request that we make.
type params struct {
	Meta            map[string]any  `json:"_meta,omitempty"`
	Name            string          `json:"name,omitempty"`
	Arguments       json.RawMessage `json:"arguments,omitempty"`
	Cursor          *string         `json:"cursor,omitempty"`
	ProtocolVersion string          `json:"protocolVersion,omitempty"`
	Capabilities    json.RawMessage `json:"capabilities,omitempty"`
	ClientInfo      json.RawMessage `json:"clientInfo,omitempty"`
}

func (s *session) request(method string, p params, traceparent string) message {
	if s.revision == withoutHandshake {
		p.Meta = map[string]any{sdk.MetaKeyProtocolVersion: s.revision, sdk.MetaKeyClientInfo: clientInfo, sdk.MetaKeyClientCapabilities: noCapabilities}
		if traceparent != "" {
			p.Meta["traceparent"] = traceparent
		}
	}
	return message{ID: strconv.AppendInt(nil, s.lastRequest.Add(1), 10), Method: method, Params: p, tool: p.Name}
}

// open tries the handshake first, since nearly every server takes it and its calls are the cheaper.
func (l link) open(ctx context.Context) (*session, error) {
	s, err := l.initialize(ctx)
	refused, _ := errors.AsType[*statusError](err)
	if _, answered := errors.AsType[*rpcError](err); answered || refused != nil && (refused.status == http.StatusBadRequest || refused.status == http.StatusNotFound) {
		if s := l.discover(ctx); s != nil {
			return s, nil
		}
	}
	return s, err
}

func (l link) initialize(ctx context.Context) (*session, error) {
	s := &session{opener: l}
	hello := s.request("initialize", params{ProtocolVersion: lastWithHandshake, Capabilities: noCapabilities, ClientInfo: clientInfo}, "")
	result, header, err := l.send(ctx, s, hello)
	if err != nil {
		return nil, err
	}
	var agreed struct{ ProtocolVersion string }
	err = json.Unmarshal(result, &agreed)
	s.id, s.revision, s.greeting = header.Get(headerSession), agreed.ProtocolVersion, result
	if err != nil || !slices.Contains(sdk.SupportedProtocolVersions(), s.revision) {
		err = errRevision
	} else if s.revision != withoutHandshake {
		_, _, err = l.send(ctx, s, message{Method: "notifications/initialized"})
	}
	if err != nil {
		go s.end()
		return nil, err
	}
	return s, nil
}

// discover returns nil unless the server speaks the revision that has no handshake.
func (l link) discover(ctx context.Context) *session {
	s := &session{revision: withoutHandshake}
	result, _, err := l.send(ctx, s, s.request("server/discover", params{}, ""))
	var offer struct{ SupportedVersions []string }
	if err != nil || json.Unmarshal(result, &offer) != nil || !slices.Contains(offer.SupportedVersions, withoutHandshake) {
		return nil
	}
	return s
}

// end lets the server free a session. A nil one needs nothing.
func (s *session) end() {
	if s == nil || s.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), courtesyTimeout)
	defer cancel()
	if response, err := s.opener.roundTrip(ctx, http.MethodDelete, s.header(), nil); err == nil {
		_ = response.Body.Close()
	}
}
