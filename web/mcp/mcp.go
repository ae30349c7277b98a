// Package mcp serves the skills that a caller may call as the tools of one MCP server.
package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillyard/internal/app"
	"skillyard/internal/authz"
	"skillyard/internal/config"
	"skillyard/internal/fault"
	"skillyard/web/request"
)

// Path is where the server answers.
const Path = "/mcp"

const instructions = "These tools are your organisation's skills. Calls may cost your team money; a failed call costs nothing. " +
	"An error says how to mend the call, and whether to try again."

var identification = &sdk.Implementation{Name: "skillyard", Title: "Skillyard", Version: "1"}

type server struct {
	app      *app.App
	settings config.Server
	protocol http.Handler
}

// Mount adds the route. One SDK server with no tools of its own serves every caller.
func Mount(e *echo.Echo, a *app.App, settings config.Server) {
	s := &server{app: a, settings: settings}
	shared := sdk.NewServer(identification, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { *c = private },
	})
	shared.AddReceivingMiddleware(s.answerForCaller)
	s.protocol = sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return shared }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: int64(settings.MaxCallSize),
		// It would refuse whatever comes through a proxy on the same machine. trusts does its job.
		DisableLocalhostProtection: true,
	})
	e.Match([]string{http.MethodPost, http.MethodGet, http.MethodDelete}, Path, s.serve)
}

// caller is who sent a request. Its context ends when they hang up, which the SDK's does not.
type caller struct {
	ctx    context.Context
	actor  authz.Actor
	header http.Header
}

type callerKey struct{}

func (s *server) serve(c echo.Context) error {
	r := c.Request()
	if origin := r.Header.Get(echo.HeaderOrigin); origin != "" && !s.trusts(origin, r.Host) {
		return fault.New(fault.Forbidden, "Pages of other sites may not call this server.")
	}
	actor, err := s.app.AuthenticateBearer(r.Context(), request.Bearer(r))
	if err != nil {
		return err
	}
	if limit := int64(s.settings.MaxCallSize); r.ContentLength > limit {
		return fault.TooBig("The request", limit)
	}
	actor.Address = request.Address(r)
	who := &caller{r.Context(), actor, r.Header}
	if r.Method == http.MethodPost && r.ContentLength > 0 {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return fault.New(fault.InvalidRequest, "The request was cut off.").Because(err)
		}
		if call := readDirect(r.Header, body); call != nil {
			return s.answerDirect(c.Response(), who, call)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	// Every answer is JSON, so a client need not be able to read a stream.
	r.Header.Set(echo.HeaderAccept, "application/json, text/event-stream")
	s.protocol.ServeHTTP(c.Response(), r.WithContext(context.WithValue(r.Context(), callerKey{}, who)))
	return nil
}

// trusts reports whether a browser's page is our own. A name in Host proves nothing, since anyone
// can point theirs at this server.
func (s *server) trusts(origin, host string) bool {
	if strings.EqualFold(origin, s.settings.PublicURL) {
		return true
	}
	page, err := url.Parse(origin)
	if err != nil || page.Host != host {
		return false
	}
	_, err = netip.ParseAddr(page.Hostname())
	return err == nil || page.Hostname() == "localhost"
}

func (s *server) answerForCaller(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, r sdk.Request) (sdk.Result, error) {
		who := ctx.Value(callerKey{}).(*caller)
		var handle func() (sdk.Result, error)
		switch r := r.(type) {
		case *sdk.ListToolsRequest:
			handle = func() (sdk.Result, error) { return s.list(who, r.Params) }
		case *sdk.CallToolRequest:
			handle = func() (sdk.Result, error) { return s.call(who, r) }
		default:
			// The SDK would answer these, although we do not offer them.
			if area, _, _ := strings.Cut(method, "/"); area == "prompts" || area == "resources" || area == "logging" {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "This server offers only tools."}
			}
			return next(ctx, method, r)
		}
		answer, refusal := s.guarded(who, handle)
		if refusal != nil {
			return nil, refusal
		}
		return answer, nil
	}
}

// guarded catches a panic, which would end the server on the goroutine that the SDK starts.
func (s *server) guarded(who *caller, handle func() (sdk.Result, error)) (answer sdk.Result, refusal *jsonrpc.Error) {
	defer func() {
		if cause := recover(); cause != nil {
			answer, refusal = nil, s.protocolError(who, panicked(cause))
		}
	}()
	answer, err := handle()
	if err != nil {
		return nil, s.protocolError(who, err)
	}
	return answer, nil
}

func (s *server) protocolError(who *caller, err error) *jsonrpc.Error {
	f := s.fault(who, err)
	code := int64(jsonrpc.CodeInvalidParams)
	if fault.Is(f, fault.Internal) || fault.Is(f, fault.Unavailable) {
		code = jsonrpc.CodeInternalError
	}
	return &jsonrpc.Error{Code: code, Message: f.Message, Data: encode(map[string]fault.Code{"error_code": f.Code})}
}

// fault makes an error fit to show, and audits it if it is a refusal.
func (s *server) fault(who *caller, err error) *fault.Error {
	return request.Fault(who.ctx, s.app.Log, s.app.RecordRefusal(who.ctx, who.actor, "MCP", Path, err))
}
