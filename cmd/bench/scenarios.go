package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"

	"skillyard/internal/money"
)

// scenario is one table of the report. To add one, write its function and list it here.
type scenario struct {
	name string
	run  func(context.Context, *rig, options) error
}

var scenarios = []scenario{
	{"paid MCP calls", mcpCalls},
	{"paid REST calls", paidCalls("plain", nil)},
	{"with idempotency keys", paidCalls("keyed", func(r *http.Request) { r.Header.Set("Idempotency-Key", rand.Text()) })},
	{"Python calls", pythonCalls},
	{"nested calls", nestedCalls},
	{"WebAssembly calls", wasmCalls},
	{"edge device", edgeDevice},
	{"search and catalogue", catalogue},
	{"billing", billing},
	{"dashboards", dashboards},
	{"audit log", auditLog},
	{"access decisions", decisions},
	{"imports", importing},
	{"waiting workflows", waitingWorkflows},
	{"memory", memory},
	{"bytes of a call", bytesOfACall},
	{"growth", growth},
}

const (
	question = "How long does one paid call take?"
	message  = `{"message":"` + question + `"}`
	price    = money.Cent
)

const echoManifest = `
name: %s
version: 1.0.0
description: Returns its message.
input_schema: {type: object, required: [message], properties: {message: {type: string}}}
output_schema: {type: object, required: [message], properties: {message: {type: string}}}
billing_metrics: {unit: per_call, base_cost_cents: 1}
`

// shop has one team's agent call another team's skill, so every call contends for the same two accounts.
// The skill is at url, or is that Python code.
func (r *rig) shop(ctx context.Context, name, url, code string) (*target, error) {
	manifest := fmt.Sprintf(echoManifest, name)
	if url != "" {
		manifest += fmt.Sprintf("endpoints: {http: %q}\n", url)
	}
	key, err := r.admin.openShop(ctx, name, manifest, code)
	return &target{
		name: "skillyard", process: r.server, path: "/api/v1/skills/" + name + "/invoke", token: key,
		body: `{"input":` + message + `}`, want: []string{`"status":"success"`, message, `"cost":"` + price.String() + `"`},
	}, err
}

func paidCalls(name string, prepare func(*http.Request)) func(context.Context, *rig, options) error {
	return func(ctx context.Context, r *rig, o options) error {
		gateway, err := r.shop(ctx, name, r.upstream.url, "")
		if err != nil {
			return err
		}
		gateway.prepare = prepare
		proxy := &target{name: "bare proxy", process: r.proxy, body: message, want: []string{message}}
		return r.compareTeams(ctx, o, name, gateway, proxy)
	}
}
