package mcp

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAPlainCallIsAnsweredWithoutTheSDK(t *testing.T) {
	const plain = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a.b","arguments":{}}}`
	const stated = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}},"name"`
	with := func(old, changed string) string { return strings.Replace(plain, old, changed, 1) }
	newest := http.Header{"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"a.b"}}
	for name, c := range map[string]struct {
		body   string
		header http.Header
		direct bool
	}{
		"no revision":                    {plain, nil, true},
		"an older revision":              {plain, http.Header{"Mcp-Protocol-Version": {"2025-06-18"}}, true},
		"the newest revision":            {with(`"name"`, stated), newest, true},
		"a string id":                    {with(`1`, `"x"`), nil, true},
		"an unknown revision":            {plain, http.Header{"Mcp-Protocol-Version": {"2020-01-01"}}, false},
		"a revision only in the header":  {plain, newest, false},
		"a revision only in the message": {with(`"name"`, stated), nil, false},
		"another name in the header":     {with(`"name":"a.b"`, stated+`:"c.d"`), newest, false},
		"an unknown member":              {with(`{`, `{"other":0,`), nil, false},
		"an unknown parameter":           {with(`"name"`, `"task":{},"name"`), nil, false},
		"a member in capitals":           {with(`"method"`, `"Method"`), nil, false},
		"a notification":                 {with(`"id":1,`, ``), nil, false},
		"an object as id":                {with(`1`, `{}`), nil, false},
		"another method":                 {with(`call`, `list`), nil, false},
		"a batch":                        {`[` + plain + `]`, nil, false},
		"two messages":                   {plain + plain, nil, false},
		"broken arguments":               {with(`{}`, `{"a":}`), nil, false},
		"deep arguments":                 {with(`{}`, strings.Repeat("[", maxBrackets)+strings.Repeat("]", maxBrackets)), nil, false},
		"a form":                         {plain, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, false},
		"a resumed stream":               {plain, http.Header{"Last-Event-Id": {"1"}}, false},
	} {
		header := http.Header{"Content-Type": {"application/json"}}
		for key, value := range c.header {
			header[key] = value
		}
		assert.Equal(t, c.direct, readDirect(header, []byte(c.body)) != nil, name)
	}
}
