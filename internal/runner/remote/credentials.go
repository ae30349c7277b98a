// Package remote is what the runners of HTTP and MCP skills share: a skill's credentials, and
// what became of its connection.
package remote

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// Credentials is what one attempt sends to a skill's endpoint to be let in.
type Credentials struct {
	endpoint    *url.URL
	environment *gateway.Environment
	header      http.Header
	query       url.Values
	// basic is the user name and password, as they are sent.
	basic string
	token lease
}

// Credentials fills in the manifest's headers, and gets an OAuth token if it asks for one.
// Give an error to NotSent.
func (a *Authorizer) Credentials(ctx context.Context, attempt gateway.Attempt, endpoint *url.URL) (Credentials, error) {
	endpoints := &attempt.Program.Manifest.Endpoints
	c := Credentials{endpoint: endpoint, environment: attempt.Environment}
	if request := endpoints.Request; request != nil && len(request.Query) > 0 {
		c.query = make(url.Values, len(request.Query))
		for name, template := range request.Query {
			value, err := expandLine(template, attempt.Environment, "the query value "+name)
			if err != nil {
				return c, err
			}
			c.query.Set(name, value)
		}
	}
	if len(endpoints.Headers) == 0 && endpoints.OAuth.TokenURL == "" && endpoints.Basic.Username == "" {
		return c, nil
	}
	c.header = make(http.Header, len(endpoints.Headers)+1)
	for name, template := range endpoints.Headers {
		value, err := expandLine(template, attempt.Environment, "the header "+name)
		if err != nil {
			return c, err
		}
		c.header.Set(name, value)
	}
	if basic := endpoints.Basic; basic.Username != "" {
		pair, err := expandLine(basic.Username+":"+basic.Password, attempt.Environment, "the user name or password")
		if err != nil {
			return c, err
		}
		c.basic = base64.StdEncoding.EncodeToString([]byte(pair))
		c.header.Set("Authorization", "Basic "+c.basic)
	}
	if endpoints.OAuth.TokenURL == "" {
		return c, nil
	}
	client, err := clientOf(endpoints.OAuth, attempt.Environment)
	if err != nil {
		return c, err
	}
	if c.token, err = a.lease(ctx, client); err != nil {
		return c, err
	}
	c.header.Set("Authorization", "Bearer "+c.token.AccessToken)
	return c, nil
}

// Apply adds the credentials to a request, unless it goes to another origin than the endpoint's.
func (c Credentials) Apply(request *http.Request) {
	if !SameOrigin(request.URL, c.endpoint) {
		return
	}
	if user := c.endpoint.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	cookies := request.Header["Cookie"]
	maps.Copy(request.Header, c.header)
	if own := c.header["Cookie"]; own != nil && cookies != nil {
		request.Header.Set("Cookie", own[0]+"; "+cookies[0])
	}
	if c.query != nil {
		// A redirect may have kept the values in its address.
		address, missing, kept := *request.URL, maps.Clone(c.query), request.URL.Query()
		maps.DeleteFunc(missing, func(name string, values []string) bool { return slices.Equal(kept[name], values) })
		address.RawQuery = strings.Trim(address.RawQuery+"&"+missing.Encode(), "&")
		request.URL = &address
	}
}

// Rejected is for an answer of 401. It drops the OAuth token, and reports whether that was one
// kept from an earlier call, so that a new one may do better.
func (c Credentials) Rejected() bool { return c.token.drop() }

// SameOrigin reports whether two URLs have the same scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a == b || a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}

// Key is equal for attempts with the same endpoint and credentials, which may share a session.
// It outlasts an OAuth token, and gives nothing away.
func Key(attempt gateway.Attempt) string {
	e := &attempt.Program.Manifest.Endpoints
	expand := func(template string) string {
		return manifest.Expand(template, func(name string) string {
			value, _ := lookUp(attempt.Environment, name)
			return value
		})
	}
	parts := []string{e.HTTP, e.MCP, e.OAuth.TokenURL, expand(e.OAuth.ClientID), expand(e.OAuth.ClientSecret), strings.Join(e.OAuth.Scopes, " ")}
	parts = append(parts, expand(e.Basic.Username), expand(e.Basic.Password))
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		parts = append(parts, name, expand(e.Headers[name]))
	}
	joined := make([]byte, 0, 256)
	for _, part := range parts {
		joined = append(binary.AppendUvarint(joined, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(joined)
	return string(sum[:])
}

// expandLine refuses a value that would end its header and begin another.
func expandLine(template string, environment *gateway.Environment, use string) (line string, err error) {
	if !strings.Contains(template, "${") {
		return template, nil
	}
	line = manifest.Expand(template, func(name string) string {
		value, set := lookUp(environment, name)
		if !set {
			err = fault.New(fault.Unavailable, "%s is not set, and the skill needs it for %s.", name, use)
		} else if strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
			err = fault.New(fault.Unavailable, "%s holds a line break or control character, so it cannot be sent as %s. The skill's team must set it again, on one line.", name, use)
		}
		return value
	})
	return line, err
}

func lookUp(environment *gateway.Environment, name string) (value string, set bool) {
	if environment != nil {
		value, set = environment.Variables[name]
	}
	return value, set
}
