package mcpskill

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/runner/remote"
	"skillyard/internal/text"
)

// ListTools gives each page of a server's tools to turn, which returns the next page's cursor, or nil
// after the last. It returns what the server calls itself. Its own errors are faults that are meant
// for the server's owner, and may quote the server.
func (r *Runner) ListTools(ctx context.Context, attempt gateway.Attempt, turn func(page json.RawMessage) (*string, error)) (title string, err error) {
	reply := r.exchange(ctx, attempt, func(l link, ctx context.Context, slot *slot, attempt gateway.Attempt) (gateway.Reply, bool) {
		var refused error
		if l.credentials, refused = l.authorizer.Credentials(ctx, attempt, l.endpoint); refused != nil {
			return remote.NotSent(refused), false
		}
		s, refused := slot.session(ctx, l.open)
		for cursor, more := (*string)(nil), true; refused == nil && more; more = err == nil && cursor != nil {
			var page json.RawMessage
			if page, _, refused = l.send(ctx, s, s.request("tools/list", params{Cursor: cursor}, "")); refused == nil {
				cursor, err = turn(page)
			}
		}
		if refused != nil {
			return gateway.Reply{Err: l.whyNotListed(ctx, refused)}, false
		}
		var greeting struct{ ServerInfo struct{ Name, Title string } }
		_ = json.Unmarshal(s.greeting, &greeting) // A server need not say.
		title = cmp.Or(greeting.ServerInfo.Title, greeting.ServerInfo.Name)
		return gateway.Reply{}, false
	})
	if reply.Err != nil {
		return "", reply.Err
	}
	return title, err
}

func (l link) whyNotListed(ctx context.Context, err error) *fault.Error {
	reply := l.explain(ctx, err, false)
	message := strings.NewReplacer("The skill's MCP server", "The MCP server", "The skill's answer", "The MCP server's answer").Replace(reply.Err.Message)
	refused, _ := errors.AsType[*statusError](err)
	switch {
	case refused == nil && reply.Log != "":
		message += " It says: " + text.Clip(reply.Log, maxMessageChars)
	case refused == nil:
	case refused.status == http.StatusUnauthorized || refused.status == http.StatusForbidden:
		message += " It needs a credential that it accepts, from one of the team's secrets."
	case refused.status == http.StatusNotFound || refused.status == http.StatusMethodNotAllowed:
		message += " Give its streamable HTTP address, which often ends in /mcp."
	}
	return fault.New(reply.Err.Code, "%s", message)
}
