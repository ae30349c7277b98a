package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

const unrulySkill = `
import os

def execute(input_data):
    act = input_data["act"]
    while act == "loop":
        pass
    while act == "fork":
        os.fork()
    while act == "flood":
        print("x" * 65536)
    if act == "crash":
        os.abort()
    if act == "raise":
        raise ValueError("no good")
    if act == "memory":
        return {"n": len(bytearray(1 << 32))}
    if act == "broken":
        raise SkillRefusal("LOOKUP_FAILED", "the index is gone")
    return {"n": {"wrong": "text", "huge": "x" * (2 << 20)}.get(act, input_data["n"])}
`

const unrulySchemas = `
input_schema: {type: object, required: [act], properties: {act: {type: string}, n: {type: integer, default: 9007199254740993}}}
output_schema: {type: object, properties: {n: {type: integer}}}
`

func TestBadCallsGetTheirErrorAndCostNothing(t *testing.T) {
	admin := st.Start(t, func(s *st.Setup) { s.MaxCallSize = 1 << 20 })
	agent := admin.Market(st.Spec("unruly", "1.0.0", unrulySchemas), unrulySkill, "1")
	for name, c := range map[string]struct {
		body   string
		status int
		code   string
		path   string
	}{
		"malformed":       {`{"input": {`, 400, "INVALID_REQUEST", ""},
		"empty":           {``, 400, "INVALID_REQUEST", ""},
		"two values":      {`{} {}`, 400, "INVALID_REQUEST", ""},
		"beside input":    {`{"act": "ok"}`, 400, "INVALID_REQUEST", ""},
		"wrong envelope":  {`{"version": 1}`, 400, "INVALID_REQUEST", "/version"},
		"raw NUL":         {"{\"input\": {\"act\": \"\x00\"}}", 400, "INVALID_REQUEST", ""},
		"NUL in input":    {`{"input": {"act": "a\u0000"}}`, 400, "INVALID_INPUT", "/act"},
		"NUL in task":     {`{"input": {"act": "ok"}, "task": "\u0000"}`, 400, "INVALID_REQUEST", "/task"},
		"not UTF-8":       {"{\"input\": {\"act\": \"\xff\"}}", 400, "INVALID_INPUT", ""},
		"not an object":   {`{"input": [1]}`, 400, "INVALID_INPUT", ""},
		"missing field":   {`{"input": {}}`, 400, "INVALID_INPUT", "/act"},
		"wrong type":      {`{"input": {"act": "ok", "n": "1"}}`, 400, "INVALID_INPUT", "/n"},
		"huge number":     {`{"input": {"act": "ok", "n": 1e9999999}}`, 400, "INVALID_INPUT", ""},
		"deep":            {`{"input": {"act": ` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + `}}`, 400, "INVALID_INPUT", ""},
		"very deep":       {`{"input": ` + strings.Repeat("[", 500_000), 400, "INVALID_REQUEST", ""},
		"over the limit":  {`{"input": {"act": "` + strings.Repeat("x", 1<<20) + `"}}`, 413, "TOO_LARGE", ""},
		"skill raises":    {`{"input": {"act": "raise"}}`, 502, "SKILL_FAILED", ""},
		"skill crashes":   {`{"input": {"act": "crash"}}`, 502, "SKILL_FAILED", ""},
		"skill forks":     {`{"input": {"act": "fork"}}`, 502, "SKILL_FAILED", ""},
		"skill floods":    {`{"input": {"act": "flood"}}`, 502, "SKILL_FAILED", ""},
		"skill swells":    {`{"input": {"act": "memory"}}`, 502, "SKILL_FAILED", ""},
		"result too big":  {`{"input": {"act": "huge"}}`, 502, "SKILL_FAILED", ""},
		"a failure code":  {`{"input": {"act": "broken"}}`, 502, "SKILL_FAILED", ""},
		"output mismatch": {`{"input": {"act": "wrong"}}`, 502, "SCHEMA_MISMATCH", "/n"},
	} {
		t.Log(name)
		reply := agent.Post("/skills/unruly/invoke", c.body).WantError(c.status, c.code)
		require.Equal(t, c.path, reply.At("details.0.path"), reply.Body)
		require.Equal(t, "9007199254740993", admin.Invoke("unruly", st.Object{"act": "ok"}).Want(http.StatusOK).At("data.n"))
	}
	require.Equal(t, "1.00", admin.Balance("buyer", "available"))
	require.Equal(t, "true", admin.Get("/ledger/verify").At("ok"))
}

func TestASkillThatLoopsTimesOutAndCostsNothing(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(st.Spec("unruly", "1.0.0", unrulySchemas+"runtime_constraints: {timeout_ms: 500}"), unrulySkill, "1")
	agent.Invoke("unruly", st.Object{"act": "loop"}).WantError(http.StatusGatewayTimeout, "TIMEOUT")
	require.Equal(t, "1.00", admin.Balance("buyer", "available"))
}

func TestBadUploadsAreRefusedAndLeaveNothing(t *testing.T) {
	admin := st.Start(t, func(s *st.Setup) { s.MaxBundleSize = 100 << 10 })
	admin.Team("maker")
	for name, c := range map[string]struct {
		body   any
		status int
		code   string
	}{
		"not a form":     {st.Object{"spec": "x"}, 400, "INVALID_REQUEST"},
		"nothing":        {st.Form{}, 400, "INVALID_REQUEST"},
		"not an archive": {st.Form{"bundle": []byte("hello")}, 422, "INVALID_SKILL"},
		"over the limit": {st.Form{"bundle": make([]byte, 101<<10)}, 413, "TOO_LARGE"},
		"far over it":    {st.Form{"bundle": make([]byte, 200<<10)}, 413, "TOO_LARGE"},
		"malformed YAML": {st.Form{"spec": "name: [a\nversion: 1.0.0"}, 422, "INVALID_SKILL"},
		"deep YAML":      {st.Form{"spec": "name: " + strings.Repeat("[", 40_000)}, 422, "INVALID_SKILL"},
		"NUL":            {st.Form{"spec": st.HTTPSpec("a", "http://example.com", `author: "\0"`)}, 422, "INVALID_SKILL"},
		"huge price":     {st.Form{"spec": strings.Replace(st.HTTPSpec("a", "http://example.com", ""), "cents: 2", "cents: 1e9999999", 1)}, 422, "INVALID_SKILL"},
		"nothing to run": {st.Form{"spec": st.Spec("a", "1.0.0", "")}, 422, "INVALID_SKILL"},
	} {
		t.Log(name)
		admin.Post("/teams/maker/skills", c.body).WantError(c.status, c.code)
	}
	require.Equal(t, "[]", admin.Get("/skills").At("items"))
}

func TestBadRequestsHaveTheOneErrorShape(t *testing.T) {
	admin := st.Start(t)
	require.Equal(t, "/name", admin.Post("/teams", st.Object{"slug": "a"}).WantError(400, "INVALID_REQUEST").At("details.0.path"))
	require.Equal(t, "/name", admin.Post("/teams", st.Object{"slug": "a", "name": "\x00"}).WantError(400, "INVALID_REQUEST").At("details.0.path"))
	require.Equal(t, "/limit", admin.Get("/skills?limit=201").WantError(400, "INVALID_REQUEST").At("details.0.path"))
	admin.Post("/teams", `{"slug": `).WantError(400, "INVALID_REQUEST")
	admin.Post("/teams", nil).WantError(400, "INVALID_REQUEST")
	admin.Post("/teams", `{"slug": 1e9999999}`).WantError(400, "INVALID_REQUEST")
	admin.Post("/teams", strings.Repeat(" ", 2<<20)).WantError(413, "TOO_LARGE")
	admin.Get("/teams/a%00b/balance").WantError(400, "INVALID_REQUEST")
	admin.Get("/skills?q=%00").WantError(400, "INVALID_REQUEST")
	admin.Get("/billing/export?teem=a").WantError(400, "INVALID_REQUEST")
	admin.Get("/skills?cursor=x").WantError(400, "INVALID_REQUEST")
	admin.Get("/skills/%ff").WantError(404, "NOT_FOUND")
	admin.Get("/no-such-route").WantError(404, "NOT_FOUND")
	admin.As("").Get("/skills").WantError(401, "UNAUTHENTICATED")
	admin.As("wrong").Invoke("a", nil).WantError(401, "UNAUTHENTICATED")
	admin.Post("/teams", "\uFEFF"+`{"slug": "a", "name": "支持"}`, "Content-Type", "application/x-www-form-urlencoded").Want(http.StatusCreated)
}
