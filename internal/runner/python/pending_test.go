package python

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

func TestEachConventionCanAnswerPending(t *testing.T) {
	const sdk = "from skillyard import pending, callback\n"
	const script = `print('{"status": "success", "data": 1}')` + "\n" + `print('{"status": "pending", "task_id": "t-1"}')`
	later := &gateway.Later{CallbackURL: "http://callback.invalid", CallbackToken: "t-1"}
	runner := newRunner(t, confined(), Config{})
	for _, c := range []struct {
		convention manifest.Convention
		code       string
		later      *gateway.Later
		data       string
	}{
		{manifest.Execute, sdk + "def run(given): return pending(callback()['token'])", later, ""},
		{manifest.Params, sdk + "def run(given): return pending('t-1')", later, ""},
		{manifest.Keywords, standard + "def run(): return out(status='pending', task_id='t-1')", later, ""},
		{manifest.Keywords, standard + "def run(): return out(status='pending', data={'task_id': 't-1'})", later, ""},
		{manifest.Script, script, later, ""},
		{manifest.Script, script, nil, "1"},
		{manifest.Execute, "def run(given): return {'status': 'pending', 'task_id': 't-1'}", later, `{"status":"pending","task_id":"t-1"}`},
	} {
		p := program(manifest.Entry{File: "main.py", Function: "run", Convention: c.convention}, bundle.Files{"main.py": []byte(c.code)})
		reply := runner.Run(t.Context(), gateway.Attempt{Program: p, Input: json.RawMessage("{}"), Later: c.later})
		if c.data != "" {
			requireData(t, c.data, reply)
			continue
		}
		require.Equal(t, gateway.Pending, reply.Outcome, "%s: %v", c.code, reply.Err)
		require.Equal(t, "t-1", reply.TaskID)
	}
}
