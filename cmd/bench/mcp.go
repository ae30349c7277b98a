package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

const (
	mcpRevision = "2025-11-25"
	mcpManifest = `
name: %s
version: 1.0.0
description: Returns its message.
input_schema: {type: object, required: [message], properties: {message: {type: string}}}
output_schema: {type: object, required: [content], properties: {content: {type: array}}}
billing_metrics: {unit: per_call, base_cost_cents: 1}
endpoints: {mcp: %q, tool: echo}
`
)

// rival is another MCP gateway, which somebody else runs.
type rival struct{ url, tool, token string }

// mcpCalls sends tools/call through each gateway to one MCP server.
func mcpCalls(ctx context.Context, r *rig, o options) (err error) {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if o.upstream == "" {
		var upstream *process
		if upstream, err = launch(ctx, filepath.Join(r.dir, "mcp-upstream.log"), self, "mcp-upstream"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, upstream.stop()) }()
		o.upstream = upstream.url + "/mcp"
	}
	cut := strings.LastIndex(o.upstream, "/")
	proxy, err := launch(ctx, filepath.Join(r.dir, "mcp-proxy.log"), self, "proxy", o.upstream[:max(cut, 0)])
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, proxy.stop()) }()

	const name = "tools"
	key, err := r.admin.openShop(ctx, name, fmt.Sprintf(mcpManifest, name, o.upstream), "")
	if err != nil {
		return err
	}
	gateway := mcpTarget("skillyard", r.server, "/mcp", name, key)
	gateway.want = append(gateway.want, `"skillyard/cost":"`+price.String()+`"`)
	others := []*target{mcpTarget("bare proxy", proxy, o.upstream[max(cut, 0):], "echo", "")}
	if o.rival.url != "" {
		others = append(others, mcpTarget(o.rival.url, &process{url: o.rival.url}, "", o.rival.tool, o.rival.token))
	}
	return r.compareTeams(ctx, o, name, gateway, others...)
}

// mcpTarget gives each caller a session, if the server keeps any, and each request an id of its own.
func mcpTarget(name string, p *process, path, tool, token string) *target {
	t := &target{name: name, process: p, path: path, token: token, want: []string{`"result"`, `"text":"` + question + `"`}}
	t.connect = func(ctx context.Context) (func(*http.Request), error) {
		session, err := shakeHands(ctx, p.url+path, token)
		id := 0
		return func(r *http.Request) {
			id++
			body := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, message)
			r.Body, r.ContentLength, r.GetBody = io.NopCloser(strings.NewReader(body)), int64(len(body)), nil
			inSession(r, session)
		}, err
	}
	return t
}

func inSession(r *http.Request, session string) {
	r.Header.Set("Accept", "application/json, text/event-stream")
	r.Header.Set("Mcp-Protocol-Version", mcpRevision)
	if session != "" {
		r.Header.Set("Mcp-Session-Id", session)
	}
}

func shakeHands(ctx context.Context, url, token string) (session string, err error) {
	for _, body := range []string{
		`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + mcpRevision + `","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
	} {
		request, err := newPost(ctx, url, token, body)
		if err != nil {
			return "", err
		}
		inSession(request, session)
		response, err := client.Do(request)
		if err != nil {
			return "", err
		}
		answer, err := io.ReadAll(response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil || response.StatusCode/100 != 2 {
			return "", errors.Join(fmt.Errorf("the handshake got %s: %s", response.Status, answer), err)
		}
		if session == "" {
			session = response.Header.Get("Mcp-Session-Id")
		}
	}
	return session, nil
}
