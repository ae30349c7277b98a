package web_test

import (
	"bytes"
	"crypto/rand"
	"io"
	"mime/multipart"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/servertest"
)

func (b *browser) checkBundle(team string, files bundle.Files) page {
	b.t.Helper()
	archive, err := files.Zip()
	require.NoError(b.t, err)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(b.t, form.WriteField("_csrf", b.get("/publish").find(`name="_csrf" value="([^"]*)"`)[0]))
	require.NoError(b.t, form.WriteField("team", team))
	file, err := form.CreateFormFile("bundle", "mine.zip")
	require.NoError(b.t, err)
	_, err = file.Write(archive)
	require.NoError(b.t, err)
	require.NoError(b.t, form.Close())
	r, err := http.NewRequestWithContext(b.t.Context(), http.MethodPost, b.origin+"/publish", &body)
	require.NoError(b.t, err)
	r.Header.Set("Content-Type", form.FormDataContentType())
	response, err := b.client.Do(r)
	require.NoError(b.t, err)
	defer func() { require.NoError(b.t, response.Body.Close()) }()
	html, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	return page{response, string(html)}
}

func TestACheckedBundleIsPublishedOnAnotherReplica(t *testing.T) {
	s := servertest.Start(t)
	s.Team("maker")
	s.Member("maker", "owner")
	b := browserOf(t, s, "owner@maker.example")
	files := bundle.Files{"skill.yaml": []byte(servertest.HTTPSpec("echo", servertest.Upstream(t, servertest.Echo), "examples: [{input: {}}]"))}

	checked := b.checkBundle("maker", files)
	for _, shown := range []string{"Ready to publish", "Not run", "skill.yaml:", "Quality"} {
		require.Contains(t, checked.HTML, shown)
	}
	s.Get("/skills/echo").Want(http.StatusNotFound)
	carried := checked.find(`name="carried" value="([^"]*)"`)[0]
	require.NotContains(t, b.post("/publish", "team", "maker", "carried", carried, "online", "true").HTML, "Not run")
	require.Contains(t, b.post("/publish", "team", "maker", "carried", "not base64").HTML, "Choose it again.")

	b.origin = s.Replica().URL
	require.Contains(t, b.post("/publish", "team", "maker", "carried", carried, "do", "publish").HTML, "Published 1 version")
	require.Contains(t, b.checkBundle("maker", files).HTML, "Nothing new")

	files["data.bin"] = make([]byte, 800<<10)
	_, _ = rand.Read(files["data.bin"]) // It never fails.
	large := b.checkBundle("maker", files).HTML
	require.Contains(t, large, "mine.zip is too large to keep")
	require.NotContains(t, large, `name="carried"`)
}

func TestTheHTTPFormGrowsAndMarksItsFields(t *testing.T) {
	s := servertest.Start(t)
	s.Team("maker")
	s.Member("maker", "owner")
	b := browserOf(t, s, "owner@maker.example")
	send := func(more ...string) page {
		return b.post("/publish?by=form", append([]string{
			"team", "maker", "name", "orders", "version", "1.0.0", "description", "Typed words", "url", "https://example.com",
			"parameter_0_name", "id", "parameter_0_type", "string", "parameter_1_name", "",
		}, more...)...)
	}
	require.Len(t, send("do", "row").find(`name="(parameter_\d+_name)"`), 3)
	for field, wrong := range map[string]string{"name": "two words", "version": "1.0", "url": "example.com", "price": "free", "timeout": "2s", "parameter_1_name": "id"} {
		p := send(field, wrong)
		require.Equal(t, []string{field}, p.find(`class="field-error" id="field-(\w+)-note"`))
		require.Contains(t, p.HTML, "Typed words")
		require.NotContains(t, p.HTML, `value="publish"`)
	}
}

func TestACuratorWaivesAndReviews(t *testing.T) {
	s := servertest.Start(t)
	s.Team("maker")
	s.Member("maker", "owner")
	s.Person("admin@example.com", "admin")
	s.Person("curator@example.com", "curator")
	owner, admin, curator := browserOf(t, s, "owner@maker.example"), browserOf(t, s, "admin@example.com"), browserOf(t, s, "curator@example.com")
	send := func(version, do string) string {
		return owner.post("/publish?by=paste", "team", "maker", "do", do, "spec", servertest.Spec("sum_up", version, ""), "code", "def sum_up():\n    return {'n': eval('1 + 1')}\n").HTML
	}
	require.Equal(t, http.StatusForbidden, curator.get("/admin/settings").StatusCode)
	require.Equal(t, http.StatusForbidden, owner.get("/admin/reviews").StatusCode)
	require.Contains(t, admin.post("/admin/settings", "require_review", "true").HTML, `value="true" checked`)

	checked := send("1.0.0", "")
	require.Contains(t, checked, "ask a curator to waive this rule")
	require.NotContains(t, checked, "Save as draft")
	waivers := curator.post("/admin/reviews/waivers", "team", "maker", "skill", "sum_up", "reason", "Only a constant")
	require.Contains(t, send("1.0.0", "publish"), "In review")
	require.Contains(t, curator.get("/").HTML, " waits for a review")
	require.Contains(t, curator.crawl()["/admin/reviews"].HTML, "Only a constant")

	decide := func(version, verdict, note string) string {
		return curator.post("/admin/reviews", "skill", "sum_up", "version", version, "verdict", verdict, "note", note).HTML
	}
	require.Contains(t, decide("1.0.0", "reject", ""), "field-error")
	require.Contains(t, decide("1.0.0", "reject", "Say when to use it"), "sum_up is rejected")
	require.Contains(t, owner.crawl()["/skills/sum_up"].HTML, "Say when to use it")
	send("1.0.1", "publish")
	require.Contains(t, decide("1.0.0", "approve", ""), "Read that one first")
	require.Contains(t, decide("1.0.1", "approve", ""), "Nothing is waiting")
	require.Contains(t, curator.post(waivers.find(`action="([^"]*/withdraw)"`)[0]).HTML, "No waivers")
}
