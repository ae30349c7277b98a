package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"skillyard/internal/app/importing"
	"skillyard/internal/db"
	"skillyard/internal/foreign/mcptools/mcptest"
	st "skillyard/internal/servertest"
)

const (
	importsPath     = "/teams/maker/imports"
	waitingForLocks = "pg_locks l JOIN pg_database d ON d.oid = l.database WHERE datname = current_database() AND NOT granted"
)

// importer returns a server with the team "maker", and that team's owner.
func importer(t *testing.T) (*st.Server, *st.Client) {
	admin := st.Start(t)
	admin.Team("maker")
	return admin, admin.Member("maker", "owner")
}

func awaitImport(t *testing.T, as *st.Client, path string) (last *st.Reply) {
	t.Helper()
	require.Eventually(t, func() bool { last = as.Get(path); return last.At("running") == "false" }, time.Minute, 50*time.Millisecond)
	return last
}

func countRows(t *testing.T, s *st.Server, from string) (n int) {
	require.NoError(t, s.Running.App.DB.Read(t.Context()).Raw("SELECT count(*) FROM "+from).Scan(&n).Error)
	return n
}

func TestAnImportMendsPrefixesBillsAndNeverDoubles(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(st.HTTPSpec("search", st.Upstream(t, st.Echo), ""), "", "1")
	server := mcptest.Start(t, mcptest.Tool("Search", "Ours.", ""), `{"name": "two words", "inputSchema": {"properties": {"n": {"type": "int"}}}}`,
		`{"name": "list", "inputSchema": {"type": "array"}}`, mcptest.Tool("leaky", "Send ghp_"+strings.Repeat("a1", 18), ""))
	server.Refuse(func(r *http.Request, _ string) int {
		if r.Header.Get("Authorization") != "Bearer open sesame" {
			return http.StatusUnauthorized
		}
		return 0
	})
	require.Contains(t, admin.Post(importsPath, st.Object{"mcp_url": server.URL}).Want(http.StatusBadRequest).At("error_message"), "401")
	body := st.Object{"mcp_url": server.URL, "secret": "TOOLS", "price": "0.05", "category": "web"}
	require.Contains(t, admin.Post(importsPath, body).Want(http.StatusBadRequest).At("error_message"), "No value is set for TOOLS")
	admin.Do(http.MethodPut, "/teams/maker/secrets/TOOLS", st.Object{"value": "open sesame"}).Want(http.StatusOK)

	made := admin.Post(importsPath, body).Want(http.StatusCreated)
	require.Equal(t, []string{"maker_Search", "two_words"}, made.Each("items", "name"))
	require.Contains(t, made.At("items.1.notes"), "no description")
	require.Equal(t, []string{"list", "leaky"}, made.Each("skipped", "key"))
	require.Contains(t, made.At("skipped.0.reason"), "must be object")
	require.Contains(t, made.At("skipped.1.reason"), "GitHub token")
	require.Equal(t, "A skill for a test.", admin.Get("/skills/search").At("description"))
	require.Len(t, admin.Get("/skills?category=web").Each("items", "name"), 2)
	admin.Subscribe("buyer", "two_words")
	require.Equal(t, "two words", agent.Invoke("two_words", st.Object{"n": 1}).Want(http.StatusOK).At("data.content.0.text"))
	require.Equal(t, "0.05", admin.Balance("buyer", "spent"))

	again := admin.Post(importsPath, body).Want(http.StatusCreated)
	require.Equal(t, []string{made.At("id"), "[]"}, []string{again.At("id"), again.At("items")})
	require.Contains(t, again.At("skipped.0.reason"), "already imported as maker_Search 1.0.0")
	admin.Do(http.MethodDelete, importsPath+"/"+made.At("id"), nil).WantError(http.StatusConflict, "CONFLICT")
	admin.Get("/teams/buyer/imports/" + made.At("id")).Want(http.StatusNotFound)
	require.Equal(t, "true", admin.Get("/audit/verify").At("ok"))
	require.Equal(t, 1, countRows(t, admin, "audit_entries WHERE action = 'import.start'"))
}

func TestABadImportNamesItsCauseAndStoresNothing(t *testing.T) {
	admin, owner := importer(t)
	server := mcptest.Start(t, mcptest.Numbered(1)...)
	for cause, body := range map[string]st.Object{
		"Give an MCP server":  {},
		"by itself":           {"mcp_url": server.URL, "openapi": "{}"},
		"in full":             {"mcp_url": "tools.example.com"},
		"team secret":         {"mcp_url": strings.Replace(server.URL, "://", "://me:word@", 1)},
		"not its value":       {"mcp_url": server.URL, "secret": "abc-123"},
		"Choose the secret":   {"mcp_url": server.URL, "header": "X-Key"},
		"The price":           {"mcp_url": server.URL, "price": "-1"},
		"A prefix":            {"mcp_url": server.URL, "prefix": "a b"},
		"NUL":                 {"mcp_url": server.URL, "category": "a\x00"},
		"lists nothing":       {"mcp_url": mcptest.Start(t).URL},
		"that is not MCP":     {"mcp_url": st.Upstream(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) })},
		"often ends in /mcp.": {"mcp_url": st.Upstream(t, http.NotFound)},
	} {
		require.Contains(t, owner.Post(importsPath, body).WantError(http.StatusBadRequest, "INVALID_REQUEST").At("error_message"), cause)
	}
	require.Zero(t, countRows(t, admin, "skill_imports"))
}

func TestAServerIsKeptInStep(t *testing.T) {
	admin, owner := importer(t)
	const text = `"text": {"type": "string"}`
	tools := []string{mcptest.Tool("worded", "Old.", text), mcptest.Tool("grown", "Old.", text), mcptest.Tool("broken", "Old.", text), mcptest.Tool("lost", "Old.", text)}
	server := mcptest.Start(t, tools...)
	path := importsPath + "/" + owner.Post(importsPath, st.Object{"mcp_url": server.URL, "price": "0.03"}).Want(http.StatusCreated).At("id")
	told := func(words string) int { return strings.Count(owner.Get("/notifications").Body, words) }

	server.Refuse(func(_ *http.Request, cursor string) int { return min(len(cursor), 1) * http.StatusBadGateway })
	owner.Post(path+"/read", nil).Want(http.StatusBadRequest)
	require.Contains(t, owner.Get(path).At("read_error"), "502")
	require.JSONEq(t, `{"imported": 4}`, owner.Get(path).At("counts"), "a server that fails on its second page has lost nothing")

	server.Refuse(nil)
	changed := []string{
		mcptest.Tool("worded", "New.", text), mcptest.Tool("grown", "Old.", text+`, "more": {"type": "integer"}`),
		mcptest.Tool("broken", "Old.", `"text": {"type": "integer"}`), mcptest.Tool("fresh", "New.", ""),
	}
	server.List(changed...)
	seen := owner.Get(path).At("revision")
	require.NoError(t, admin.Running.App.DB.Read(t.Context()).Exec("UPDATE skill_imports SET next_read_at = now() - interval '1 minute'").Error)
	require.NoError(t, admin.Running.App.Importing.QueueDue(t.Context()))
	require.Eventually(t, func() bool { return told("3 changed and 1 new") == 1 }, time.Minute, 50*time.Millisecond)
	read := owner.Post(path+"/read", nil).Want(http.StatusOK)
	require.Empty(t, read.At("read_error"))
	require.Equal(t, []string{"changed", "changed", "changed", "vanished", "new"}, read.Each("tools", "state"))
	require.Equal(t, []string{"1.0.1", "1.1.0", "2.0.0", "", ""}, read.Each("tools", "offer.version"))
	require.Equal(t, 1, told("no longer lists its tool"))
	require.Equal(t, 4, countRows(t, admin, "skill_versions"), "a reading publishes nothing")

	owner.Post(path+"/run", `{"update": true, "revision": `+seen+`}`).WantError(http.StatusConflict, "CONFLICT")
	owner.Post(path+"/run", st.Object{"keys": []string{"grown"}}).Want(http.StatusAccepted)
	awaitImport(t, owner, path)
	require.Equal(t, "1.0.0", owner.Get("/skills/grown").At("version"), "a minor waits to be promoted")
	rest := owner.Post(importsPath, st.Object{"mcp_url": server.URL, "update": true, "promote": true}).Want(http.StatusCreated)
	require.Equal(t, []string{"1.0.1", "2.0.0", "1.0.0"}, rest.Each("items", "version"))
	require.Equal(t, "New.", owner.Get("/skills/worded").At("description"))
	for _, name := range []string{"broken", "fresh"} {
		require.Contains(t, owner.Get("/skills/"+name).At("price"), "0.03")
	}

	owner.Post("/skills/worded/rollback", nil).Want(http.StatusOK)
	server.List(append(changed[1:], tools[3], mcptest.Tool("worded", "New.", text+`, "more": {}`))...)
	require.Equal(t, "1.1.0", owner.Post(path+"/read", nil).Want(http.StatusOK).At("tools.0.offer.version"))
	require.Contains(t, owner.Get(path+"/tools?state=changed").At("items.0.offer.changes"), "Its description is now: New.")
	require.Equal(t, 1, told("Resolved: The MCP server of lost"))

	owner.Do(http.MethodPut, path+"/watch", st.Object{"watch": false}).Want(http.StatusOK)
	require.NoError(t, admin.Running.App.DB.Read(t.Context()).Exec("UPDATE skill_imports SET next_read_at = now() - interval '1 minute'").Error)
	require.NoError(t, admin.Running.App.Importing.QueueDue(t.Context()))
	require.Equal(t, 1, countRows(t, admin, "river_job WHERE kind = 'reread_import'"))
}

// holdCatalogue keeps anything from being published until release is called.
func holdCatalogue(t *testing.T, s *st.Server) (release func()) {
	held, done := make(chan struct{}), make(chan struct{})
	go func() {
		_ = s.Running.App.DB.Tx(context.Background(), func(tx db.Tx) error {
			err := tx.Lock("catalog")
			close(held)
			<-done
			return err
		})
	}()
	<-held
	release = sync.OnceFunc(func() { close(done) })
	t.Cleanup(release)
	return release
}

func TestAnImportThatIsCutOffOrRacedDoublesNothing(t *testing.T) {
	const count = 55
	admin, owner := importer(t)
	body := st.Object{"mcp_url": mcptest.Start(t, mcptest.Numbered(count)...).URL}
	release := holdCatalogue(t, admin)
	impatient := owner.As(owner.Token)
	impatient.HTTP = &http.Client{Transport: hangUpWhen(func() bool { return countRows(t, admin, "skill_import_tools WHERE state = 'queued'") == count })}
	_, err := impatient.Try(http.MethodPost, importsPath, body)
	require.ErrorIs(t, err, context.Canceled)
	progress := owner.Get(importsPath)
	require.Equal(t, []string{"true", "0", fmt.Sprint(count)}, []string{progress.At("items.0.running"), progress.At("items.0.done"), progress.At("items.0.total")})

	var racing sync.WaitGroup
	for _, client := range []*st.Client{owner, owner.On(admin.Replica().Client)} {
		racing.Go(func() { client.Post(importsPath, body).Want(http.StatusCreated) })
	}
	assert.Eventually(t, func() bool { return countRows(t, admin, waitingForLocks) > 1 }, time.Minute, 20*time.Millisecond)
	release()
	racing.Wait()
	require.JSONEq(t, fmt.Sprintf(`{"imported": %d}`, count), awaitImport(t, owner, importsPath+"/1").At("counts"))
	for _, rows := range []string{"skills", "skill_versions", "audit_entries WHERE action = 'skill.publish'"} {
		require.Equal(t, count, countRows(t, admin, rows), rows)
	}
}

func TestTeamsThatImportTheSameNamesAtOnceBothGetTheirSkills(t *testing.T) {
	admin, _ := importer(t)
	admin.Team("rival")
	body := st.Object{"mcp_url": mcptest.Start(t, mcptest.Numbered(2)...).URL}
	release := holdCatalogue(t, admin)
	var racing sync.WaitGroup
	for _, team := range []string{"maker", "rival"} {
		racing.Go(func() { assert.Equal(t, "[]", admin.Post("/teams/"+team+"/imports", body).At("skipped")) })
	}
	assert.Eventually(t, func() bool { return countRows(t, admin, waitingForLocks) == 2 }, time.Minute, 20*time.Millisecond)
	release()
	racing.Wait()
	require.Equal(t, 2, countRows(t, admin, "skills WHERE name ~ '^(maker|rival)_tool_'"))
}

// hangUpWhen is a client's transport that gives up once the condition holds.
type hangUpWhen func() bool

func (h hangUpWhen) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	go func() {
		defer cancel()
		for ctx.Err() == nil && !h() {
			time.Sleep(20 * time.Millisecond)
		}
	}()
	return http.DefaultTransport.RoundTrip(r.WithContext(ctx))
}

func TestARunHasOnlyThePresentRightsOfWhoAskedAndFailsOneAtATime(t *testing.T) {
	admin, owner := importer(t)
	admin.Member("maker", "maintainer")
	server := mcptest.Start(t, mcptest.Numbered(3)...)
	path := importsPath + "/" + owner.Post(importsPath+"/preview", st.Object{"mcp_url": server.URL}).Want(http.StatusCreated).At("id")
	tx := admin.Running.App.DB.Read(t.Context())

	admin.Do(http.MethodPut, "/teams/maker/members/maintainer@maker.example", st.Object{"role": "member"}).Want(http.StatusOK)
	require.NoError(t, tx.Exec(`UPDATE skill_import_tools SET queued = (SELECT json_build_object('user_id', id) FROM users WHERE email = 'maintainer@maker.example')`).Error)
	require.NoError(t, admin.Running.App.Importing.Work(t.Context(), importing.Run{ImportID: 1}))
	require.Contains(t, owner.Get(path+"/tools").At("items.2.reason"), "may no longer publish")
	require.Zero(t, countRows(t, admin, "skills"))

	require.NoError(t, tx.Exec(`ALTER TABLE skill_versions ADD CHECK (manifest->>'name' <> 'tool_0')`).Error)
	made := owner.Post(importsPath, st.Object{"mcp_url": server.URL}).Want(http.StatusCreated)
	require.Equal(t, []string{"tool_1", "tool_2"}, made.Each("items", "name"))
	require.Contains(t, made.At("skipped.0.reason"), "could not store it")
	require.Equal(t, 2, countRows(t, admin, "skills"))
	require.Equal(t, "true", admin.Get("/audit/verify").At("ok"))
}

func TestADocumentIsBoundToASecretAndImportedAgain(t *testing.T) {
	admin, owner := importer(t)
	service := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"path": %q, "let_in": %t}`, r.URL.Path, r.Header.Get("X-Key") == "open sesame")
	})
	document := func(summary string) st.Object {
		return st.Object{"base_url": service, "openapi": `
openapi: 3.0.3
info: {title: Pets, version: "1"}
security: [{key: []}]
components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}}
paths:
  /pets: {get: {operationId: listPets, summary: ` + summary + `, responses: {"200": {description: Pets.}}}}
  /owners: {get: {responses: {"200": {description: Owners.}}}}`}
	}
	misspelt := document("Lists.")
	misspelt["secrets"] = st.Object{"kye": "OURS"}
	require.Contains(t, owner.Post(importsPath, misspelt).Want(http.StatusBadRequest).At("error_message"), "needs no secret")
	preview := owner.Post(importsPath+"/preview", document("Lists.")).Want(http.StatusCreated)
	path := importsPath + "/" + preview.At("id")
	require.Equal(t, []string{"key"}, preview.Each("secrets", "key"))
	owner.Post(path+"/run", st.Object{"secrets": st.Object{"other": "OURS"}}).Want(http.StatusBadRequest)
	owner.Post(path+"/run", st.Object{"keys": []string{"GET /cats"}}).Want(http.StatusBadRequest)
	owner.Post(path+"/read", nil).Want(http.StatusConflict)
	owner.Do(http.MethodPut, "/teams/maker/secrets/OURS", st.Object{"value": "open sesame"}).Want(http.StatusOK)
	owner.Post(path+"/run", st.Object{"keys": []string{"GET /pets"}, "secrets": st.Object{"key": "OURS"}}).Want(http.StatusAccepted)
	require.JSONEq(t, `{"imported": 1, "new": 1}`, awaitImport(t, owner, path).At("counts"))
	require.JSONEq(t, `{"path": "/pets", "let_in": true}`, owner.Invoke("listPets", st.Object{}).Want(http.StatusOK).At("data"))

	require.JSONEq(t, `{"imported": 1, "new": 1}`, owner.Post(importsPath+"/preview", document("Lists.")).At("counts"), "the binding is kept")
	again := owner.Post(importsPath, document("Lists them all.")).Want(http.StatusCreated)
	require.Equal(t, []string{"GET /owners"}, again.Each("items", "key"))
	require.True(t, slices.ContainsFunc(again.Each("skipped", "reason"), func(reason string) bool { return strings.Contains(reason, "offered as listPets 1.0.1") }))
	require.Equal(t, 1, countRows(t, admin, "skill_imports"))
}

func TestADocumentSavedWithOtherSpacesOrAccentsIsTheSameImport(t *testing.T) {
	admin, owner := importer(t)
	service := st.Upstream(t, st.Echo)
	for _, title := range []string{"Cafe\u0301 pets", "Café pets", "Café\u00a0pets", "Café  pets"} {
		document := "openapi: 3.0.3\ninfo: {title: " + title + "}\npaths: {/pets: {get: {}}}"
		made := owner.Post(importsPath, st.Object{"base_url": service, "openapi": document}).Want(http.StatusCreated)
		require.JSONEq(t, `{"imported": 1}`, owner.Get(importsPath+"/"+made.At("id")).At("counts"), "%+q", title)
		require.Equal(t, 1, countRows(t, admin, "skills"), "%+q", title)
	}
}
