package mcp

import (
	"encoding/base64"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillyard/internal/app/tools"
	"skillyard/internal/gateway"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/web/toolform"
)

// private keeps one caller's list out of shared caches, and lets no client keep a stale one.
var private = sdk.Cacheable{CacheScope: "private"}

const (
	cursorMark = "after:"
	// offeredMark comes before it once a page has had the tool that fetches results.
	offeredMark = "+"
)

func (s *server) list(who *caller, params *sdk.ListToolsParams) (*sdk.ListToolsResult, error) {
	list := &sdk.ListToolsResult{Cacheable: private, Tools: []*sdk.Tool{}}
	// Many clients read only the first page, so it is large.
	page := paging.Request{Limit: paging.MaxLimit}
	var offered bool
	if params != nil && params.Cursor != "" {
		decoded, err := base64.RawURLEncoding.DecodeString(params.Cursor)
		var ours bool
		page.Cursor, offered = strings.CutPrefix(string(decoded), offeredMark)
		if page.Cursor, ours = strings.CutPrefix(page.Cursor, cursorMark); err != nil || !ours {
			return nil, paging.BadCursor()
		}
	}
	if who.actor.ToolMode == identity.SearchTools {
		list.Tools = searchTools
		return list, nil
	}
	found, err := s.app.Tools.List(who.ctx, who.actor, page)
	if err != nil {
		return nil, err
	}
	billing, err := s.app.Billing.Settings(who.ctx)
	always, _ := who.wantsHandle(nil)
	for _, tool := range found.Items {
		if always {
			// A handle does not fit it, and clients throw away what does not.
			tool.OutputSchema = nil
		}
		list.Tools = append(list.Tools, toolform.MCP(tool, billing.Currency))
	}
	if !offered && (always || slices.ContainsFunc(found.Items, func(tool tools.Tool) bool { return gateway.Long(tool.Manifest) })) {
		list.Tools, offered = append(list.Tools, resultTool), true
	}
	if found.Next != "" {
		cursor := cursorMark + found.Next
		if offered {
			cursor = offeredMark + cursor
		}
		list.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(cursor))
	}
	return list, err
}
