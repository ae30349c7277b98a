package mcp

import (
	"encoding/base64"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/web/toolform"
)

// private keeps one caller's list out of shared caches, and lets no client keep a stale one.
var private = sdk.Cacheable{CacheScope: "private"}

const cursorMark = "after:"

func (s *server) list(who *caller, params *sdk.ListToolsParams) (*sdk.ListToolsResult, error) {
	list := &sdk.ListToolsResult{Cacheable: private, Tools: []*sdk.Tool{}}
	// Many clients read only the first page, so it is large.
	page := paging.Request{Limit: paging.MaxLimit}
	if params != nil && params.Cursor != "" {
		decoded, err := base64.RawURLEncoding.DecodeString(params.Cursor)
		var ours bool
		if page.Cursor, ours = strings.CutPrefix(string(decoded), cursorMark); err != nil || !ours {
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
	for _, tool := range found.Items {
		list.Tools = append(list.Tools, toolform.MCP(tool, billing.Currency))
	}
	if found.Next != "" {
		list.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(cursorMark + found.Next))
	}
	return list, err
}
