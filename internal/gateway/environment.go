package gateway

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"skillyard/internal/fault"
)

// minScrubbed is the shortest value worth hiding: a shorter one would match ordinary text.
const minScrubbed = 4

// provision fetches the settings and secrets that the version declares, and has its runner make it ready.
func (g *Gateway) provision(ctx context.Context, c *call, next handler) (err error) {
	if c.environment, err = c.access.Environment(ctx, c.target.Manifest); fault.Is(err, fault.Unavailable) {
		c.end(NotSent, fault.From(err))
		return nil
	} else if err != nil {
		return err
	}
	g.warm(ctx, c)
	return next(ctx, c)
}

// Scrub hides each secret in a text, as it is and as JSON, URLs and base64 would spell it.
func (e *Environment) Scrub(text string) string {
	if !e.hasSecrets() {
		return text
	}
	type spelling struct{ text, name string }
	var spellings []spelling
	for _, name := range e.Secret {
		value := strings.TrimSpace(e.Variables[name])
		if len(value) < minScrubbed {
			continue
		}
		quoted, _ := json.Marshal(value)
		forms := []string{value, string(quoted[1 : len(quoted)-1]), url.QueryEscape(value), url.PathEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value))}
		if address, err := url.Parse(value); err == nil {
			password, _ := address.User.Password()
			forms = append(forms, password)
		}
		// A line at a time too, since whoever printed it may have escaped the line breaks another way.
		for _, form := range append(forms, strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })...) {
			if len(form) >= minScrubbed {
				spellings = append(spellings, spelling{form, name})
			}
		}
	}
	// Longest first, so that a secret that holds another is hidden whole.
	slices.SortFunc(spellings, func(a, b spelling) int { return cmp.Compare(len(b.text), len(a.text)) })
	for _, s := range spellings {
		text = strings.ReplaceAll(text, s.text, "["+s.name+"]")
	}
	return text
}

func (e *Environment) hasSecrets() bool { return e != nil && len(e.Secret) > 0 }

// scrubReply hides secrets in all of a reply but a success's data, which is the skill's to choose.
func (e *Environment) scrubReply(reply Reply) Reply {
	if !e.hasSecrets() {
		return reply
	}
	reply.Log = e.Scrub(reply.Log)
	for i, blocked := range reply.Blocked {
		reply.Blocked[i] = e.Scrub(blocked)
	}
	if reply.Err == nil {
		return reply
	}
	err := *reply.Err
	err.Message, err.Details = e.Scrub(err.Message), slices.Clone(err.Details)
	for i, d := range err.Details {
		err.Details[i] = fault.Detail{Path: e.Scrub(d.Path), Message: e.Scrub(d.Message)}
	}
	if reply.Err = &err; e.Scrub(string(reply.Native)) != string(reply.Native) {
		reply.Native = nil
	}
	return reply
}
