package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	ct "skillyard/internal/agent/chat/chattest"
	"skillyard/internal/servertest"
)

func TestTheAgentCallsSkillsSideBySideAndShowsEachTraceAndCost(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	u := newAgentUser(t, func(w http.ResponseWriter, r *http.Request) {
		both.Done()
		both.Wait()
		servertest.Echo(w, r)
	}, "")
	u.offer("forecast", "Tomorrow's weather in a city.", servertest.Echo, "")
	model := ct.Start(t,
		ct.Fail(429, "rate_limit_exceeded", "Slow down.", "Retry-After", "1"),
		ct.Call("Next I need the weather.", "text_repeat", `{"text": "a"}`, "text_repeat", `{"text": "b"}`),
		ct.Call("", "forecast", ""),
		ct.Say("Done."))

	got := u.agent(0, model, "--user-id", "customer-7")
	t.Log(got.err)
	require.Equal(t, "Done.\n", got.out)
	require.Contains(t, got.err, "trying again in 1s")
	requests := model.Requests()
	require.Equal(t, []string{"text_repeat"}, requests[1].ToolNames())
	require.Equal(t, []string{"forecast", "text_repeat"}, requests[2].ToolNames(), "the model's words choose the next skills")
	require.Equal(t, []string{`{"status":"success","data":{"text":"a"}}`, `{"status":"success","data":{"text":"b"}}`}, requests[2].Results())
	require.Equal(t, "0.04", u.spent())

	calls := u.key.Get("/calls?skill=text.repeat")
	ids, trace := calls.Each("items", "metadata.call_id"), calls.At("items.0.metadata.trace_id")
	require.Len(t, ids, 2)
	for _, id := range ids {
		require.Contains(t, got.err, "cost 0.02, call "+id+", trace "+trace)
		call := u.key.Get("/calls/" + id)
		require.Equal(t, agentTask, call.At("trace.task"))
		require.NotEmpty(t, call.At("trace.user_id"))
		require.NotEmpty(t, call.At("data"), "only a keyed call's data is kept")
	}
	require.Contains(t, got.err, "3 rounds, 3 steps, cost 0.04, 36 model tokens, trace "+trace)
}

func TestTheAgentFeedsErrorsBack(t *testing.T) {
	u := newAgentUser(t, servertest.Echo, "input_schema: {type: object, required: [text], properties: {text: {type: string}}}\nrate_limit: 1/second")
	u.offer("greeting_broken", "Fails.", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(500) }, "")
	u.offer("forecast", "Tomorrow's weather in a city.", servertest.Echo, "")
	model := ct.Start(t,
		ct.Call("", "text_repeat", `{"text": "a`, "text_repeat", `["a"]`, "text_repeat", `{"text": 1}`, "greeting_broken", "{}", "../no such.tool", "{}", "forecast", "{}"),
		ct.Call("", "text_repeat", `{"text": "a"}`, "text_repeat", `{"text": "b"}`),
		ct.Say("Done."))

	got := u.agent(0, model, "--json")
	require.Empty(t, got.err)
	require.Equal(t, []string{"success", "Done.", "0.04"}, []string{got.at("status"), got.at("answer"), got.at("cost")})
	require.Equal(t, []string{"INVALID_INPUT", "INVALID_INPUT", "INVALID_INPUT", "SKILL_FAILED", "NOT_FOUND", "NOT_FOUND", "", ""}, got.each("steps", "error_code"))
	second := model.Requests()[1]
	for i, want := range []string{`They were: {\"text\": \"a`, "one JSON object", `"path":"/text"`, "SKILL_FAILED", "greeting_broken, text_repeat", "No tool named"} {
		require.Contains(t, second.Results()[i], want)
	}
	require.Contains(t, second.ToolNames(), "forecast", "a name that the model guessed is searched for")
	require.Equal(t, "0.04", u.spent())

	t.Run("a model that gives no whole answer fails the run", func(t *testing.T) {
		for want, turn := range map[string]ct.Turn{
			"cut off":        ct.Reply("length", json.RawMessage(`{"content": "Do"}`)),
			"content filter": ct.Reply("content_filter", json.RawMessage(`{"content": null}`)),
			"refused: No.":   ct.Reply("stop", json.RawMessage(`{"content": null, "refusal": "No."}`)),
			"no words":       ct.Say(" "),
			"HTTP 404":       ct.Fail(404, "model_not_found", "No such model."),
		} {
			got := u.agent(1, ct.Start(t, turn), "--json")
			require.Equal(t, "MODEL_FAILED", got.at("error_code"))
			require.Contains(t, got.at("error_message"), want)
		}
	})
	t.Run("a wrong token asks no model", func(t *testing.T) {
		model := ct.Start(t, ct.Say("Done."))
		require.Equal(t, "UNAUTHENTICATED", u.agent(1, model, "--token", "wrong", "--json").at("error_code"))
		require.Empty(t, model.Requests())
	})
	t.Run("a pack narrows what is offered", func(t *testing.T) {
		u.server.Post("/teams/buyer/packs", servertest.Object{"name": "sky", "skills": []string{"forecast"}}).Want(http.StatusCreated)
		model := ct.Start(t, ct.Say("I cannot."))
		require.Contains(t, u.agent(0, model, "--pack", "sky").err, "no skill that you may call fits")
		require.Empty(t, model.Requests()[0].Tools)
	})
}

func TestTheAgentCutsResultsAndSummarisesWholeRounds(t *testing.T) {
	u := newAgentUser(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"text": %q}`, strings.Repeat("é", 5000))
	}, "")
	twice := ct.Call("", "text_repeat", "{}", "text_repeat", "{}")
	var records []string
	model := ct.Start(t, func(w http.ResponseWriter, r ct.Request) {
		if len(r.Tools) > 0 {
			twice(w, r)
			return
		}
		records = append(records, r.Messages[1].Content)
		ct.Say(fmt.Sprint("Summary ", len(records)))(w, r)
	})

	got := u.agent(1, model, "--result-chars", "300", "--history-chars", "2000", "--json")
	require.Equal(t, []string{"ROUND_LIMIT", "8", "0.32"}, []string{got.at("error_code"), got.at("rounds"), got.at("cost")})
	require.Len(t, []rune(got.at("steps.0.data.text")), 5000, "only the model's copy is cut")
	requests := model.Requests()
	require.Len(t, requests, 8+len(records))
	require.Contains(t, requests[1].Results()[0], "éé…\n[Cut: these are the first 300 of 5039 characters.")
	require.Contains(t, records[0], "Called text_repeat with {}\nResult: ")
	require.Contains(t, records[1], "Summary 1")
	last := requests[len(requests)-1]
	require.Regexp(t, fmt.Sprintf(`(?s)^%s.*Summary %d$`, agentTask, len(records)), last.Messages[1].Content)
	for _, r := range requests {
		require.Less(t, len([]rune(strings.Join(r.Results(), ""))), 2000)
	}

	t.Run("also when the model says that the history is too long", func(t *testing.T) {
		model := ct.Start(t, twice, twice, ct.Fail(400, "context_length_exceeded", "Too long."), ct.Say(""), ct.Say("Done."))
		require.Contains(t, u.agent(0, model).err, "summarised 1 earlier round")
		last := model.Requests()[4]
		require.Len(t, last.Results(), 2)
		require.Contains(t, last.Messages[1].Content, "Called text_repeat", "an empty summary is replaced by the record")
	})
}

func TestTextFromAModelOrASkillCannotDriveTheTerminal(t *testing.T) {
	const hostile = "\x1b]0;title\a\x1b[2J\u009b2J\u202e\r\n    success in 1.0 ms, cost 0.00"
	u := newAgentUser(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, hostile, 400) }, "")
	for _, flags := range [][]string{nil, {"--json"}} {
		model := ct.Start(t, ct.Fail(500, "", hostile), ct.Call(hostile, hostile, "{}", "text_repeat", hostile, "text_repeat", "{\"a\": \"\u009b\"}"), ct.Say(hostile))
		got := u.agent(0, model, flags...)
		require.NotRegexp(t, `[\x00-\x08\x0b-\x1f\x{7f}-\x{9f}\x{202e}]`, got.out+got.err)
		require.NotRegexp(t, `(?m)^\s*success in`, got.err)
		require.Contains(t, got.out, `\u001b[2J`)
	}
}

func TestTheAgentRefusesWrongUsageBeforeAnyRequest(t *testing.T) {
	u := newUser(t)
	require.Contains(t, u.run(2, "agent", "task").err, "--model-url")
	model := ct.Start(t, ct.Say("Done."))
	for _, wrong := range []string{
		"--model-url=localhost:11434", "--model= ", "--max-spend=1,50", "--max-spend=-1", "--max-rounds=0", "--skills=129",
		"--result-chars=0", "--history-chars=10", "--wait=-1s", "--model-timeout=0s",
	} {
		flag, _, _ := strings.Cut(wrong, "=")
		require.Contains(t, u.run(2, "agent", "task", "--model-url", model.URL, "--model", ct.Model, wrong).err, flag)
	}
	require.Contains(t, u.run(2, "agent", " ", "--model-url", model.URL, "--model", ct.Model).err, "what needs doing")
	require.Empty(t, model.Requests())
}
