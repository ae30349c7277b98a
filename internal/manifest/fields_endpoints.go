package manifest

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	headerForm  = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]{1,100}$")
	placeholder = regexp.MustCompile(`\$\{([^}]*)\}?`)
	// The gateway or the connection decides these.
	managedHeaders = []string{
		"Host", "Content-Length", "Content-Type", "Connection", "Transfer-Encoding", "Upgrade", "Te", "Trailer", "Idempotency-Key",
	}
)

// Expand replaces each ${NAME} in a header or OAuth value.
func Expand(template string, lookup func(name string) string) string {
	if !strings.Contains(template, "${") {
		return template
	}
	return placeholder.ReplaceAllStringFunc(template, func(found string) string { return lookup(strings.Trim(found, "${}")) })
}

// readEndpoints comes after the variables, which headers may use.
func (r *reader) readEndpoints() {
	section := r.at("endpoints")
	e := &r.m.Endpoints
	web, mcp, tool := section.field("http"), section.field("mcp"), section.field("tool")
	e.HTTP, e.MCP, e.Tool = web.url(), mcp.url(), tool.text(maxTitle)
	switch {
	case web.given() && mcp.given():
		mcp.conflictsWith(web)
	case mcp.given() && e.Tool == "":
		e.Tool = r.m.Name
	case !mcp.given() && tool.given():
		tool.refuse(`needs "endpoints.mcp"`, "Add the MCP server's address, or remove the tool.")
	}
	headers, oauth, basic := section.field("headers"), section.field("oauth"), section.field("basic")
	e.Headers, e.OAuth, e.Basic = headers.headers(), oauth.oauth(), basic.basic()
	for _, credentials := range []value{headers, oauth, basic} {
		if credentials.given() && !web.given() && !mcp.given() {
			credentials.refuse("has no endpoint to be sent to", `Add "endpoints.http" or "endpoints.mcp", or remove it.`)
		}
	}
	for _, credentials := range []value{oauth, basic} {
		if _, both := e.Headers["Authorization"]; both && credentials.given() {
			credentials.conflictsWith(headers.child("Authorization", nil))
		}
	}
	if oauth.given() && basic.given() {
		basic.conflictsWith(oauth)
	}
	request := section.field("request")
	if e.Request = request.request(); request.given() && !web.given() {
		request.refuse(`needs "endpoints.http"`, "Add the service's address, or remove the request.")
	}
}

func (v value) headers() map[string]string {
	if !v.isMapping() || len(v.node.keys) == 0 {
		return nil
	}
	if len(v.node.keys) > maxList {
		v.refuse(fmt.Sprintf("has more than %d entries", maxList), "Send fewer headers.")
		return nil
	}
	headers := map[string]string{}
	for _, written := range v.node.keys {
		name, header := http.CanonicalHeaderKey(written), v.child(written, v.node.fields[written])
		_, twice := headers[name]
		headers[name] = header.require("some text").template()
		switch {
		case !headerForm.MatchString(name):
			header.refuse("is not a header's name", `Use letters, digits and "-", such as X-Api-Key.`)
		case name == "Content-Type" && headers[name] == "application/json":
			delete(headers, name) // it is sent anyway
		case slices.Contains(managedHeaders, name):
			header.refuse("is set by the gateway", "Remove it.")
		case twice:
			header.refuse("is given twice", "Keep one of them.")
		}
	}
	return headers
}

// template reads one line of text in which ${NAME} stands for a declared variable.
func (v value) template() string {
	s := v.line()
	for _, found := range placeholder.FindAllStringSubmatch(s, -1) {
		if !strings.HasSuffix(found[0], "}") {
			v.refuse(`has a "${" that is not closed`, "Write a variable as ${NAME}.")
		} else if !slices.Contains(v.r.m.EnvVars, found[1]) {
			v.refuse("uses "+quote(found[1])+", which is not declared", `Add it to "required_env_vars".`)
		}
	}
	return s
}

func (v value) oauth() OAuth {
	if !v.isMapping() {
		return OAuth{}
	}
	o := OAuth{
		TokenURL:     v.field("token_url").require("https://auth.example.com/token").url(),
		ClientID:     v.field("client_id").require("${CLIENT_ID}").template(),
		ClientSecret: v.field("client_secret").require("${CLIENT_SECRET}").secret("CLIENT_SECRET"),
	}
	for _, scopes := range v.field("scopes").words(func(v value) string { return v.text(maxLine) }) {
		o.Scopes = append(o.Scopes, strings.Fields(scopes)...)
	}
	return o
}

func (v value) basic() Basic {
	if !v.isMapping() {
		return Basic{}
	}
	return Basic{Username: v.field("username").require("${USERNAME}").template(), Password: v.field("password").secret("PASSWORD")}
}

// secret reads a template that is one variable and nothing else.
func (v value) secret(example string) string {
	s := v.template()
	if s != placeholder.FindString(s) {
		v.refuse("is written out, where every reader of the skill could see it",
			`Write ${`+example+`}, add that name to "required_env_vars", and keep the value as a team secret.`)
	}
	return s
}
