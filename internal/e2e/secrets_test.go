package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

const secretValue = "hunter2-s3cret-value"

func setVariable(c *st.Client, team, name, value string, secret bool) *st.Reply {
	return c.Do(http.MethodPut, "/teams/"+team+"/secrets/"+name, st.Object{"value": value, "secret": secret})
}

// keyedSpec is a skill that sends API_KEY as a header, to an endpoint that says whether it was secretValue.
func keyedSpec(t *testing.T) string {
	url := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(st.Object{"known": r.Header.Get("X-Api-Key") == secretValue})
	})
	return st.Spec("keyed", "1.0.0", "required_env_vars: [API_KEY]\nendpoints: {http: \""+url+"\", headers: {X-Api-Key: \"${API_KEY}\"}}")
}

func TestSecretsReachOnlyTheSkillsThatDeclareThem(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(st.Spec("look", "1.0.0", "required_env_vars: [API_KEY, REGION]"), `import os
def execute(input_data):
    return {"key": os.environ["API_KEY"][::-1], "region": os.environ["REGION"], "other": "OTHER" in os.environ}
`, "1")
	maintainer := admin.Member("maker", "maintainer")
	setVariable(admin.Client, "buyer", "API_KEY", "the caller's own", true).Want(http.StatusOK)

	refusal := agent.Invoke("look", st.Object{}).WantError(http.StatusServiceUnavailable, "UNAVAILABLE").At("error_message")
	require.Contains(t, refusal, "API_KEY, REGION: an owner or maintainer of maker can set one at /teams/maker/secrets")
	require.Equal(t, []string{"API_KEY", "REGION"}, maintainer.Get("/teams/maker/secrets").Each("missing", "name"))

	set := maintainer.Do(http.MethodPut, "/teams/maker/secrets/API_KEY", st.Object{"value": secretValue + "\n"}).Want(http.StatusOK)
	setVariable(maintainer, "maker", "REGION", "eu-west", false).Want(http.StatusOK)
	setVariable(maintainer, "maker", "OTHER", "undeclared", true).Want(http.StatusOK)
	require.JSONEq(t, `{"key":"eulav-terc3s-2retnuh","region":"eu-west","other":false}`, agent.Invoke("look", st.Object{}).Want(http.StatusOK).At("data"))

	list := maintainer.Get("/teams/maker/secrets").Want(http.StatusOK)
	require.Equal(t, []string{"", "", "eu-west"}, list.Each("items", "value"))
	require.Equal(t, []string{`["look"]`, `[]`, `["look"]`}, list.Each("items", "used_by"))
	require.Equal(t, "[]", list.At("missing"))

	setVariable(maintainer, "maker", "REGION", "us-east", false).Want(http.StatusOK)
	require.Equal(t, "us-east", agent.Invoke("look", st.Object{}).Want(http.StatusOK).At("data.region"))
	maintainer.Do(http.MethodDelete, "/teams/maker/secrets/REGION", nil).Want(http.StatusNoContent)
	maintainer.Do(http.MethodDelete, "/teams/maker/secrets/REGION", nil).WantError(http.StatusNotFound, "NOT_FOUND")
	agent.Invoke("look", st.Object{}).WantError(http.StatusServiceUnavailable, "UNAVAILABLE")

	audit := admin.Get("/audit")
	require.Subset(t, audit.Each("items", "action"), []string{"secret.set", "secret.delete"})
	require.NotContains(t, audit.Body, "eu-west")
	var stored string
	require.NoError(t, admin.Running.App.DB.Read(t.Context()).Raw("SELECT string_agg(encode(stored, 'escape'), '') FROM team_variables").Scan(&stored).Error)
	require.NotContains(t, set.Body+list.Body+audit.Body+stored, "s3cret")
}

func TestSecretsTakeValuesAsPeoplePasteThem(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	for pasted, kept := range map[string]string{
		"one\n": "one", "\uFEFFone\r\n\r\n": "one", "\none": "one", " spaced ": " spaced ", "密钥": "密钥",
		"-----BEGIN\r\nabc\r\n-----END\r\n": "-----BEGIN\nabc\n-----END\n", "a\n\nb": "a\n\nb",
	} {
		require.Equal(t, kept, setVariable(admin.Client, "maker", "V", pasted, false).Want(http.StatusOK).At("value"))
	}
	for _, value := range []string{"", " \n", "a\x00b"} {
		require.Equal(t, "/value", setVariable(admin.Client, "maker", "V", value, true).WantError(http.StatusBadRequest, "INVALID_REQUEST").At("details.0.path"))
	}
	for _, name := range []string{"1ST", "a-b", "PATH", "LD_PRELOAD", "a%00", strings.Repeat("A", 101)} {
		require.Equal(t, "/name", setVariable(admin.Client, "maker", name, "v", true).WantError(http.StatusBadRequest, "INVALID_REQUEST").At("details.0.path"))
	}
	setVariable(admin.Client, "maker", "V", strings.Repeat("x", 32<<10), true).Want(http.StatusOK)
	setVariable(admin.Client, "maker", "V", strings.Repeat("x", 32<<10+1), true).WantError(http.StatusRequestEntityTooLarge, "TOO_LARGE")
}

func TestSecretsOpenOnlyInTheirOwnRow(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(keyedSpec(t), "", "1")
	for _, other := range [][2]string{{"buyer", "API_KEY"}, {"maker", "OTHER"}} {
		setVariable(admin.Client, other[0], other[1], secretValue, true).Want(http.StatusOK)
		setVariable(admin.Client, "maker", "API_KEY", "its own", true).Want(http.StatusOK)
		require.NoError(t, admin.Running.App.DB.Read(t.Context()).Exec(`UPDATE team_variables SET stored =
			(SELECT stored FROM team_variables v JOIN teams t ON t.id = v.team_id WHERE t.slug = ? AND v.name = ?)`, other[0], other[1]).Error)
		require.Contains(t, agent.Invoke("keyed", st.Object{}).WantError(http.StatusServiceUnavailable, "UNAVAILABLE").Body, "API_KEY has been altered")
	}
}

func TestSecretsServeTheOnlineChecksAndTheLoadTest(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	var broken atomic.Bool
	url := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if broken.Load() {
			_ = json.NewEncoder(w).Encode(st.Object{"known": "no: " + r.Header.Get("X-Api-Key")})
		} else if r.Header.Get("X-Api-Key") == secretValue {
			_, _ = w.Write([]byte(`{"known": true}`))
		}
	})
	spec := st.Spec("keyed", "1.0.0", "required_env_vars: [API_KEY]\nruntime_constraints: {idempotent: true}\n"+
		"examples: [{input: {}, output: {known: true}}]\nendpoints: {http: \""+url+"\", headers: {X-Api-Key: \"${API_KEY}\"}}")
	validate := func(spec, code string) *st.Reply {
		return admin.Post("/teams/maker/skills/validate", st.Form{"spec": []byte(spec), "code": []byte(code), "online": "true"}).Want(http.StatusOK)
	}

	unset := validate(spec, "")
	require.Equal(t, "true", unset.At("ok"), unset.Body)
	require.Contains(t, unset.Body, "No value is set for API_KEY")
	require.Contains(t, admin.Publish("maker", spec, "").Want(http.StatusCreated).Body, "No value is set for API_KEY")
	admin.Post("/skills/keyed/versions/1.0.0/load-test", nil).WantError(http.StatusServiceUnavailable, "UNAVAILABLE")

	setVariable(admin.Client, "maker", "API_KEY", secretValue, true).Want(http.StatusOK)
	require.Equal(t, "0", admin.Post("/skills/keyed/versions/1.0.0/load-test", nil).Want(http.StatusOK).At("errors"))
	spec = strings.Replace(spec, "1.0.0", "1.0.1", 1)
	passed := validate(spec, "")
	require.Equal(t, "true", passed.At("ok"), passed.Body)
	require.NotContains(t, passed.Body, "not-run")

	broken.Store(true)
	python := st.Spec("leaky", "1.0.0", "required_env_vars: [API_KEY]\nexamples: [{input: {}}]")
	for _, failed := range []*st.Reply{
		validate(spec, ""),
		validate(python, "import os\ndef execute(input_data):\n    raise ValueError('no: ' + os.environ['API_KEY'])\n"),
		validate(python, "import os\nraise ValueError('no: ' + os.environ['API_KEY'])\ndef execute(input_data):\n    return {}\n"),
	} {
		require.Equal(t, "false", failed.At("ok"))
		require.Contains(t, failed.Body, "no: [")
		require.NotContains(t, failed.Body, "s3cret")
	}
}
