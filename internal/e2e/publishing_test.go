package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

const remote = "endpoints: {http: 'https://example.com'}\n"

func zipOf(t *testing.T, files map[string]string) []byte {
	upload := bundle.Files{}
	for name, content := range files {
		upload[name] = []byte(content)
	}
	archive, err := upload.Zip()
	require.NoError(t, err)
	return archive
}

func TestEveryLayoutPublishesAndAnswers(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	for _, c := range []struct{ folder, skill, input, want string }{
		{"manifest-repo", "word_stats", `{"text": "a b a"}`, `{"words": 3, "most_frequent": ["a", "b"]}`},
		{"spec-and-code", "split_sentences", `{"text": "你好。Bye!"}`, `{"sentences": ["你好。", "Bye!"]}`},
		{"descriptor", "geo.distance.v1", `{"from": "北京", "to": "上海"}`, `{"distance": 1067.3, "unit": "km"}`},
		{"params", "check_iban", `{"iban": "GB82 WEST 1234 5698 7654 32"}`, `{"valid": true, "country": "GB"}`},
	} {
		admin.Post("/teams/maker/skills", st.Form{"bundle": zipOfFolder(t, "../manifest/testdata/skills/"+c.folder)}).Want(http.StatusCreated)
		require.JSONEq(t, c.want, admin.Post("/skills/"+c.skill+"/invoke", `{"input": `+c.input+`}`).Want(http.StatusOK).At("data"))
	}
	admin.Post("/teams/maker/skills", st.Form{"bundle": zipOfFolder(t, "../manifest/testdata/skills/http")}).Want(http.StatusCreated)
	admin.Post("/teams/maker/skills", st.Form{"bundle": zipOfFolder(t, "../manifest/testdata/skills/skill-md")}).Want(http.StatusCreated)
	read := admin.Invoke("incident-summary", nil).Want(http.StatusOK)
	require.Regexp(t, `^# Incident summary\n`, read.At("data.instructions"))
	require.JSONEq(t, `["SKILL.md", "template.md"]`, read.At("data.files"))
}

func TestASkillMDWithNoVersionGetsTheNext(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	upload := st.Form{"bundle": zipOf(t, map[string]string{"notes/SKILL.md": "---\nname: notes\ndescription: Use when: taking notes.\n---\nWrite."})}
	require.Equal(t, "1.0.0", admin.Post("/teams/maker/skills", upload).Want(http.StatusCreated).At("version"))
	require.Equal(t, "1.0.1", admin.Post("/teams/maker/skills", upload).Want(http.StatusCreated).At("version"))
}

func TestARepositoryIsAllOrNothingAndPassesOverWhatItHolds(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	files := map[string]string{"a/skill.yaml": st.Spec("a", "1.0.0", remote), "b/skill.yaml": st.Spec("b", "1.0", remote)}
	publish := func() *st.Reply { return admin.Post("/teams/maker/skills", st.Form{"bundle": zipOf(t, files)}) }

	refusal := publish().WantError(http.StatusUnprocessableEntity, "INVALID_SKILL")
	require.Regexp(t, `^b/skill.yaml:2: .*1\.0\.0`, refusal.At("error_message"))
	var bundles int64
	require.NoError(t, admin.Running.App.DB.Read(t.Context()).Table("bundles").Count(&bundles).Error)
	require.Zero(t, bundles)

	files["b/skill.yaml"] = st.Spec("b", "1.0.0", remote)
	require.Equal(t, "true", admin.Post("/teams/maker/skills/validate", st.Form{"bundle": zipOf(t, files)}).Want(http.StatusOK).At("ok"))
	require.Equal(t, []string{"a", "b"}, publish().Want(http.StatusCreated).Each("items", "name"))
	publish().WantError(http.StatusConflict, "CONFLICT")
	files["b/skill.yaml"] = st.Spec("b", "1.1.0", remote)
	require.Equal(t, "1.1.0", publish().Want(http.StatusCreated).At("version"))
}

func TestTheVersionNumberMustFitTheChange(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	publish := func(version, required, more string) *st.Reply {
		return admin.Publish("maker", st.Spec("a", version, fmt.Sprintf("%sinput_schema: {required: [%s], properties: {city: {type: string}%s}}", remote, required, more)), "")
	}
	const units = ", units: {type: string}"
	publish("1.0.0", "city", "").Want(http.StatusCreated)
	require.Regexp(t, `units.*Publish it as 1\.1\.0`, publish("1.0.1", "city", units).WantError(http.StatusUnprocessableEntity, "INVALID_SKILL").At("error_message"))
	publish("1.1.0", "city", units).Want(http.StatusCreated)
	require.Regexp(t, `units.*Publish it as 2\.0\.0`, publish("1.2.0", "city, units", units).Want(http.StatusUnprocessableEntity).At("error_message"))
	publish("2.0.0", "city, units", units).Want(http.StatusCreated)
	admin.Do(http.MethodPut, "/skills/a/versions/1.0.0/status", st.Object{"status": "archived"}).Want(http.StatusOK)
	publish("1.0.1", "city", units).Want(http.StatusUnprocessableEntity)
	publish("1.0.1", "city", "").Want(http.StatusCreated)

	diff := admin.Get("/skills/a/diff?to=2.0.0").Want(http.StatusOK)
	require.Equal(t, []string{"1.1.0", "major", "/units"}, []string{diff.At("from"), diff.At("level"), diff.At("changes.0.path")})
}

func TestADependencyMustExistAndBeSubscribedTo(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	admin.Team("buyer")
	publish := func(team, name, version, needs string) *st.Reply {
		return admin.Publish(team, st.Spec(name, version, "dependencies: ["+needs+"]"), "def execute(i):\n    return i")
	}
	require.Equal(t, "dependency-missing", publish("buyer", "top", "1.0.0", "{skill_name: base}").At("findings.0.rule"))
	publish("maker", "base", "1.0.0", "").Want(http.StatusCreated)
	require.Equal(t, "dependency-not-subscribed", publish("buyer", "top", "1.0.0", "{skill_name: base}").At("findings.0.rule"))
	admin.Subscribe("buyer", "base")
	require.Equal(t, "dependency-missing", publish("buyer", "top", "1.0.0", "{skill_name: base, min_version: 1.1.0}").At("findings.0.rule"))
	publish("buyer", "top", "1.0.0", "{skill_name: base}").Want(http.StatusCreated)
	admin.Subscribe("maker", "top")
	require.Contains(t, publish("maker", "base", "1.0.1", "{skill_name: top}").At("error_message"), "base → top → base")
}

func TestADraftIsItsTeamsAloneUntilItIsPublished(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	admin.Team("buyer")
	own, other := admin.Agent("maker"), admin.Agent("buyer")
	upload := func(team string, answer int) *st.Reply {
		return admin.Post("/teams/"+team+"/skills", st.Form{
			"draft": true, "spec": st.Spec("idea", "1.0.0", "examples: [{input: {}, output: {n: 2}}]"), "code": fmt.Sprintf("def execute(i):\n    return {'n': %d}", answer),
		})
	}
	call := func(c *st.Client) *st.Reply { return c.Post("/skills/idea/invoke", st.Object{"version": "draft"}) }

	upload("buyer", 0).Want(http.StatusCreated)
	upload("maker", 1).WantError(http.StatusConflict, "CONFLICT")
	admin.Do(http.MethodDelete, "/skills/idea/draft", nil).Want(http.StatusNoContent)
	require.Equal(t, "draft", upload("maker", 1).Want(http.StatusCreated).At("status"))
	require.Equal(t, "1", call(own).Want(http.StatusOK).At("data.n"))
	call(other).WantError(http.StatusNotFound, "NOT_FOUND")
	other.Get("/skills/idea").WantError(http.StatusNotFound, "NOT_FOUND")
	require.Equal(t, "[]", other.Get("/skills?q=idea").At("items"))
	admin.Post("/skills/idea/draft/publish", nil).WantError(http.StatusUnprocessableEntity, "INVALID_SKILL")

	upload("maker", 2).Want(http.StatusCreated)
	require.Equal(t, "2", call(own).At("data.n"))
	require.Equal(t, "1.0.0", admin.Post("/skills/idea/draft/publish", nil).Want(http.StatusCreated).At("version"))
	call(own).WantError(http.StatusNotFound, "NOT_FOUND")

	upload("maker", 3).Want(http.StatusCreated)
	admin.Subscribe("buyer", "idea")
	call(other).WantError(http.StatusNotFound, "NOT_FOUND")
	other.Get("/skills/idea?version=draft").WantError(http.StatusNotFound, "NOT_FOUND")
	require.Equal(t, "2", own.Invoke("idea", nil).At("data.n"))
}

func TestADeprecatedVersionWarnsAndThenRetires(t *testing.T) {
	now := clock.At(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	admin := st.Start(t, func(s *st.Setup) { s.Clock = now })
	url := st.Upstream(t, st.Echo)
	agent := admin.Market(echoVersion(url, "1.0.0", 0), "", "")
	owner := admin.Member("buyer", "owner")
	admin.Post("/teams/maker/skills", st.Form{"spec": echoVersion(url, "2.0.0", 0), "promote": true}).Want(http.StatusCreated)
	set := func(version string, body st.Object) *st.Reply {
		return admin.Do(http.MethodPut, "/skills/echo/versions/"+version+"/status", body)
	}

	set("1.0.0", st.Object{"status": "deprecated", "date": "2026-03-01"}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	set("1.0.0", st.Object{"status": "deprecated", "date": "2026-04-01", "successor": "9.0.0"}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	require.Equal(t, []string{"active", "deprecated"}, set("1.0.0", st.Object{"status": "deprecated", "date": "2026-04-01"}).Want(http.StatusOK).Each("versions", "status"))
	require.Equal(t, "echo 1.0.0 is now deprecated. It stops on 2026-04-01. Its successor is 2.0.0.", owner.Get("/notifications").At("items.0.title"))
	require.Contains(t, agent.Invoke("echo", nil).Want(http.StatusOK).At("metadata.hints.0"), "2026-04-01")
	now.Set(time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC))
	require.Contains(t, agent.Invoke("echo", nil).WantError(http.StatusGone, "VERSION_RETIRED").At("error_message"), "2.0.0")

	set("1.0.0", st.Object{"status": "archived"}).Want(http.StatusOK)
	set("2.0.0", st.Object{"status": "archived"}).Want(http.StatusOK)
	require.Equal(t, "[]", agent.Get("/skills").At("items"))
	agent.Invoke("echo", nil).WantError(http.StatusGone, "VERSION_RETIRED")
	set("1.0.0", st.Object{"status": "active"}).Want(http.StatusOK)
	agent.Invoke("echo", nil).Want(http.StatusOK)
}

func TestAHandedOverSkillEarnsForItsNewTeam(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1")
	admin.Team("heir")
	giver, taker := admin.Member("maker", "owner"), admin.Member("heir", "maintainer")
	giver.Post("/skills/echo/handover", st.Object{"owner": "maintainer@heir.example"}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	require.Equal(t, "owner@maker.example", giver.Post("/skills/echo/handover", st.Object{}).At("owner"))

	require.Equal(t, "heir", giver.Post("/skills/echo/handover", st.Object{"team": "heir"}).At("offered_to"))
	giver.Post("/skills/echo/handover/accept", nil).WantError(http.StatusForbidden, "FORBIDDEN")
	agent.Invoke("echo", nil).Want(http.StatusOK)
	require.JSONEq(t, `{"team": "heir", "owner": "maintainer@heir.example"}`, taker.Post("/skills/echo/handover/accept", nil).Body)
	agent.Invoke("echo", nil).Want(http.StatusOK)
	require.Equal(t, []string{"0.02", "0.02"}, []string{admin.Balance("maker", "earned"), admin.Balance("heir", "earned")})
	giver.Post("/skills/echo/rollback", nil).WantError(http.StatusForbidden, "FORBIDDEN")
}

func TestACuratorWaivesCommandsOnRecord(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	publish := func() *st.Reply {
		return admin.Publish("maker", st.Spec("sums", "1.0.0", ""), "def execute(i):\n    return {'n': eval('1 + 1')}")
	}
	refusal := publish().WantError(http.StatusUnprocessableEntity, "INVALID_SKILL")
	require.Equal(t, []string{"runs-commands", "2"}, []string{refusal.At("findings.0.rule"), refusal.At("findings.0.line")})
	admin.Person("curator@example.com", "curator").Post("/curation/waivers", st.Object{"team": "maker", "skill": "sums", "reason": "A fixed string."}).Want(http.StatusCreated)
	require.Regexp(t, `^Waived by curator@example.com on .*: A fixed string\.$`, publish().Want(http.StatusCreated).At("findings.0.fix"))
	require.Equal(t, "runs-commands", admin.Get("/audit").At("items.0.after.waived"))
}

func TestAFirstListingCanWaitForACurator(t *testing.T) {
	admin := st.Start(t)
	admin.Team("maker")
	admin.Team("buyer")
	curator, other := admin.Person("curator@example.com", "curator"), admin.Member("buyer", "owner")
	admin.Do(http.MethodPut, "/settings/catalogue", st.Object{"require_review": true}).Want(http.StatusOK)
	decide := func(decision, version, note string) *st.Reply {
		return curator.Post("/skills/a/curation", st.Object{"decision": decision, "version": version, "note": note})
	}

	require.Equal(t, "in_review", admin.Publish("maker", st.Spec("a", "1.0.0", remote), "").At("status"))
	other.Post("/teams/buyer/subscriptions", st.Object{"skill": "a"}).WantError(http.StatusNotFound, "NOT_FOUND")
	require.Equal(t, "[]", other.Get("/skills").At("items"))
	decide("reject", "1.0.0", "").WantError(http.StatusBadRequest, "INVALID_REQUEST")
	decide("reject", "1.0.0", "Say what it does.").Want(http.StatusOK)
	require.Equal(t, "[]", curator.Get("/curation/queue").At("items"))

	admin.Publish("maker", st.Spec("a", "1.0.1", remote), "").Want(http.StatusCreated)
	require.Equal(t, []string{"1.0.1"}, curator.Get("/curation/queue").Each("items", "version"))
	decide("approve", "1.0.0", "").WantError(http.StatusConflict, "CONFLICT")
	decide("approve", "1.0.1", "").Want(http.StatusOK)
	other.Subscribe("buyer", "a")
	require.Equal(t, "active", admin.Publish("maker", st.Spec("a", "1.0.2", remote), "").At("status"))
}

func TestALoadTestIsKeptWithItsVersion(t *testing.T) {
	admin := st.Start(t)
	url := st.Upstream(t, st.Echo)
	admin.Market(st.HTTPSpec("echo", url, "examples: [{input: {}}]\nruntime_constraints: {idempotent: true}"), "", "")
	admin.Publish("maker", st.HTTPSpec("send", url, "examples: [{input: {}}]"), "").Want(http.StatusCreated)
	admin.Post("/skills/send/versions/1.0.0/load-test", nil).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	result := admin.Post("/skills/echo/versions/1.0.0/load-test", nil).Want(http.StatusOK)
	require.Equal(t, []string{"300", "0"}, []string{result.At("calls"), result.At("errors")})
	require.JSONEq(t, result.Body, admin.Get("/skills/echo").At("load_test"))
}
