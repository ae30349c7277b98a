package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

// closedFields take a figure, a date, an address, one of some words, or the name of what exists. One that is
// free text on some route is listed with the routes on which it is not.
var closedFields = strings.Fields(`
	allowance amount credit_limit monthly_cap price price_ceiling date from month since until time zone version range
	email recipients owner successor who team teams slug skill skills role permissions allowed topics format tool_mode direction
	issuer mcp_url base_url header secret prefix data_classification keys mark
	token_secret webhook_secret access_key_secret secret_key_secret
	/teams/{team}/sources:url /teams/{team}/sources:ref /teams/{team}/sources:endpoint /teams/{team}/sources:region /teams/{team}/sources:bucket
	/teams/{team}/sources/{id}:url /teams/{team}/sources/{id}:ref /teams/{team}/sources/{id}:endpoint /teams/{team}/sources/{id}:region /teams/{team}/sources/{id}:bucket
	/billing/export-schedules:group /roles:name`)

type fieldSchema struct {
	Ref        string `json:"$ref"`
	Type       any
	Format     string
	Enum       []any
	Items      *fieldSchema
	Properties map[string]fieldSchema
}

// textFields reads from the API's document which fields of each route's body take a string.
func (tr *textTrial) textFields() map[string]map[string]bool {
	var document struct {
		Paths map[string]map[string]struct {
			RequestBody struct {
				Content map[string]struct{ Schema fieldSchema }
			}
		}
		Components struct{ Schemas map[string]fieldSchema }
	}
	require.NoError(tr.t, json.Unmarshal([]byte(tr.stranger().open("/openapi.json", nil).body), &document))
	var collect func(name string, s fieldSchema, into map[string]bool)
	collect = func(name string, s fieldSchema, into map[string]bool) {
		switch {
		case s.Ref != "":
			collect(name, document.Components.Schemas[path.Base(s.Ref)], into)
		case s.Items != nil:
			collect(name, *s.Items, into)
		case strings.Contains(fmt.Sprint(s.Type), "string") && s.Format == "" && s.Enum == nil:
			into[name] = false
		}
		for name, property := range s.Properties {
			collect(name, property, into)
		}
	}
	routes := map[string]map[string]bool{}
	for address, methods := range document.Paths {
		for method, operation := range methods {
			fields := map[string]bool{}
			for _, content := range operation.RequestBody.Content {
				collect("", content.Schema, fields)
			}
			routes[strings.ToUpper(method)+" "+strings.TrimPrefix(address, "/api/v1")] = fields
		}
	}
	return routes
}

func (tr *textTrial) checkEveryFieldIsFilled() {
	var missed []string
	for route, fields := range tr.fields {
		_, address, _ := strings.Cut(route, " ")
		for name, filled := range fields {
			if !filled && !slices.Contains(closedFields, name) && !slices.Contains(closedFields, address+":"+name) {
				missed = append(missed, route+": "+name)
			}
		}
	}
	slices.Sort(missed)
	assert.Empty(tr.t, missed, "send hostile text to these fields or, if they take no free text, add them to closedFields")
}

var pathVariable = regexp.MustCompile(`\{\w+\}`)

// try sends a body to a route whose variables have these values, and notes which fields held hostile text.
func (tr *textTrial) try(as *st.Client, route string, body any, values ...string) *st.Reply {
	tr.t.Helper()
	require.Contains(tr.t, slices.Collect(maps.Keys(tr.fields)), route)
	tr.noteFilled(tr.fields[route], "", body)
	method, address, _ := strings.Cut(route, " ")
	address = pathVariable.ReplaceAllStringFunc(address, func(string) (value string) {
		value, values = url.PathEscape(values[0]), values[1:]
		return value
	})
	return as.Do(method, address, body)
}

func (tr *textTrial) noteFilled(fields map[string]bool, name string, value any) {
	switch value := value.(type) {
	case st.Object:
		for name, inner := range value {
			tr.noteFilled(fields, name, inner)
		}
	case []any:
		for _, item := range value {
			tr.noteFilled(fields, name, item)
		}
	case string:
		if _, isText := fields[name]; isText && strings.Contains(value, "x-y") {
			fields[name] = true
		}
	}
}

// send is try for a request that must be taken.
func (tr *textTrial) send(as *st.Client, route string, body any, values ...string) *st.Reply {
	tr.t.Helper()
	reply := tr.try(as, route, body, values...)
	if reply.Status >= http.StatusMultipleChoices {
		tr.t.Errorf("%s answers %d: %.900s", route, reply.Status, reply.Body)
	}
	return reply
}

// refuse is try for a request that must be turned away, with those words.
func (tr *textTrial) refuse(words string, as *st.Client, route string, body any, values ...string) {
	tr.t.Helper()
	reply := tr.try(as, route, body, values...)
	if reply.Status/100 != 4 || !strings.Contains(reply.Body, words) {
		tr.t.Errorf("%s should refuse with %q, and answers %d: %.900s", route, words, reply.Status, reply.Body)
	}
}
