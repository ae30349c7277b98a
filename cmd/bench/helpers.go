package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"runtime/debug"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// serveHelper is this program run as its own child: "upstream ADDRESS", "mcp-upstream ADDRESS" or "proxy URL ADDRESS".
func serveHelper(ctx context.Context, args []string) error {
	server := &http.Server{Addr: args[len(args)-1], ReadHeaderTimeout: 10 * time.Second}
	switch {
	case len(args) == 2 && args[0] == "upstream":
		server.Handler = http.HandlerFunc(echo)
	case len(args) == 2 && args[0] == "mcp-upstream":
		server.Handler = mcpEcho()
	case len(args) == 3 && args[0] == "proxy":
		upstream, err := url.Parse(args[1])
		if err != nil {
			return err
		}
		mux := http.NewServeMux()
		server.Handler = mux
		mux.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
		mux.Handle("/", &httputil.ReverseProxy{
			Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(upstream) },
			// With the default of two idle connections it would dial again and again, and flatter us.
			Transport: &http.Transport{MaxIdleConnsPerHost: 256},
		})
	default:
		return fmt.Errorf("unexpected argument %q; see -help", args[0])
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body)
}

// mcpEcho is what a team would write with the official SDK.
func mcpEcho() http.Handler {
	// A dear upstream would hide the cost of whatever stands in front of it.
	debug.SetGCPercent(1600)
	type words struct {
		Message string `json:"message"`
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "echo", Version: "1"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "echo", Description: "Says its message back."},
		func(_ context.Context, _ *sdk.CallToolRequest, said words) (*sdk.CallToolResult, any, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: said.Message}}}, nil, nil
		})
	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	mux.Handle("/mcp", sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	return mux
}
