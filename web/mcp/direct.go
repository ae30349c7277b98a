package mcp

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/segmentio/encoding/json"
)

// The SDK builds a session and a dozen decoders for each request, which costs more than the rest of a
// paid call. So a well-formed tools/call is answered here, exactly as the SDK would answer it.
// Anything unusual or wrong is left to the SDK.

// maxBrackets keeps a message inside the SDK's limit on nesting, without parsing it twice.
const maxBrackets = 1000

var (
	revisions = sdk.SupportedProtocolVersions()
	jsonType  = []string{echo.MIMEApplicationJSON}
	noCache   = []string{"no-cache, no-transform"}
)

// directCall is a tools/call that the SDK would have taken.
type directCall struct {
	id       jsonrpc.ID
	revision string
	params   sdk.CallToolParamsRaw
}

// readDirect returns nil for a request that is the SDK's to answer. It reads with the SDK's own parser.
func readDirect(header http.Header, body []byte) *directCall {
	mediaType := strings.TrimSuffix(header.Get(echo.HeaderContentType), "; charset=utf-8")
	if mediaType != echo.MIMEApplicationJSON || header["Last-Event-Id"] != nil ||
		bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) > maxBrackets {
		return nil
	}
	var message struct {
		Version string          `json:"jsonrpc"`
		ID      any             `json:"id"`
		Method  string          `json:"method"`
		Params  json.RawMessage `json:"params"`
	}
	var params struct {
		Meta      sdk.Meta        `json:"_meta"`
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	if !parseExactly(body, &message) || message.Version != "2.0" || message.Method != "tools/call" ||
		!parseExactly(message.Params, &params) || params.Name == "" {
		return nil
	}
	id, err := jsonrpc.MakeID(message.ID)
	call := &directCall{id, header.Get("Mcp-Protocol-Version"), sdk.CallToolParamsRaw{Meta: params.Meta, Name: params.Name, Arguments: params.Arguments}}
	if err != nil || !id.IsValid() || !call.keepsToItsRevision(header) {
		return nil
	}
	return call
}

func parseExactly(data []byte, into any) bool {
	rest, err := json.Parse(data, into, json.DisallowUnknownFields|json.DontMatchCaseInsensitiveStructFields|json.DontCopyRawMessage)
	return err == nil && len(rest) == 0
}

func (call *directCall) keepsToItsRevision(header http.Header) bool {
	meta := call.params.Meta
	stated, states := meta[sdk.MetaKeyProtocolVersion]
	if call.revision != typedResults {
		return !states && (call.revision == "" || call.revision < typedResults && slices.Contains(revisions, call.revision))
	}
	client, introduced := meta[sdk.MetaKeyClientInfo]
	return stated == call.revision && header.Get("Mcp-Method") == "tools/call" && header.Get("Mcp-Name") == call.params.Name &&
		fits[sdk.ClientCapabilities](meta[sdk.MetaKeyClientCapabilities]) && (!introduced || fits[sdk.Implementation](client))
}

func fits[T any](value any) bool {
	encoded, err := json.Marshal(value)
	return value != nil && err == nil && json.Unmarshal(encoded, new(T)) == nil
}

func (s *server) answerDirect(w http.ResponseWriter, who *caller, call *directCall) error {
	body, status := append([]byte(`{"jsonrpc":"2.0","id":`), encode(call.id.Raw())...), http.StatusOK
	answer, refusal := s.guarded(who, func() (sdk.Result, error) { return s.call(who, &sdk.CallToolRequest{Params: &call.params}) })
	if refusal != nil {
		body = append(append(body, `,"error":`...), encode(refusal)...)
		if call.revision == typedResults && refusal.Code == jsonrpc.CodeInvalidParams {
			status = http.StatusBadRequest
		}
	} else {
		if call.revision == typedResults {
			answer.GetMeta()[sdk.MetaKeyServerInfo] = identification
		}
		body = answer.(*result).appendTo(append(body, `,"result":`...))
	}
	w.Header()[echo.HeaderContentType], w.Header()[echo.HeaderCacheControl] = jsonType, noCache
	w.WriteHeader(status)
	_, err := w.Write(append(body, '}'))
	return err
}
