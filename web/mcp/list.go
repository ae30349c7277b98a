package mcp

import (
	"encoding/base64"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillyard/internal/app/tools"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
	"skillyard/internal/paging"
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
		list.Tools = append(list.Tools, definitionOf(tool, billing.Currency))
	}
	if found.Next != "" {
		list.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(cursorMark + found.Next))
	}
	return list, err
}

func definitionOf(tool tools.Tool, currency string) *sdk.Tool {
	m := tool.Manifest
	notes := append([]string{m.Description, "Price: " + priceInWords(tool.Price, currency) + "."}, tool.Hints...)
	definition := &sdk.Tool{
		Name: tool.Name, Title: m.Title, Description: strings.Join(notes, "\n\n"), InputSchema: tool.InputSchema, Annotations: annotationsOf(m),
		Meta: sdk.Meta{
			metaPrefix + "skill": m.Name, metaPrefix + "version": tool.Version,
			metaPrefix + "price": map[string]any{"each": tool.Price.Each, "per": tool.Price.Noun(), "at_most": tool.Price.Ceiling(), "currency": currency},
		},
	}
	if tool.OutputSchema != nil {
		definition.OutputSchema = tool.OutputSchema
	}
	return definition
}

func priceInWords(price money.Price, currency string) string {
	if price.Each == 0 {
		return "free"
	}
	words := fmt.Sprintf("%s %s per %s", price.Each, currency, price.Noun())
	if price.Ceiling() > price.Each {
		words += fmt.Sprintf(", at most %s a call", price.Ceiling())
	}
	return words
}

// annotationsOf calls a skill read-only just when it has no way to reach anything. Clients skip
// asking their user on the strength of that.
func annotationsOf(m *manifest.Manifest) *sdk.ToolAnnotations {
	local := m.Kind == manifest.Python || m.Kind == manifest.WASM
	sealed := m.Kind == manifest.Instructions || local && len(m.Security.Egress)+len(m.EnvVars)+len(m.Dependencies) == 0
	return &sdk.ToolAnnotations{Title: m.Title, IdempotentHint: m.Limits.Idempotent, ReadOnlyHint: sealed, OpenWorldHint: new(!sealed)}
}
