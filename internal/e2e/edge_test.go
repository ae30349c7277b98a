package e2e

import (
	"cmp"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/runner/wasm/wasmtest"
	st "skillyard/internal/servertest"
)

const lengthCode = "def execute(input_data):\n    return {'length': len(input_data['text'])}\n"

// edgeMarket has "buyer" subscribe to the module "echo", and returns its agent.
func edgeMarket(t *testing.T, more string) (*st.Server, *st.Client) {
	admin := st.Start(t)
	admin.Team("maker")
	admin.Team("buyer")
	publishModule(t, admin.Client, edgeSpec("echo", "1.0.0", more), wasmtest.Echo()).Want(http.StatusCreated)
	admin.Subscribe("buyer", "echo")
	return admin, admin.Agent("buyer")
}

// reported sums a figure over the days, since a test may run at midnight.
func reported(t *testing.T, by *st.Client, team, skill, figure string) (sum int) {
	reply := by.Get("/teams/" + team + "/edge/counts").Want(http.StatusOK)
	for i, name := range reply.Each("items", "skill") {
		if n, err := strconv.Atoi(reply.Each("items", figure)[i]); assert.NoError(t, err) && name == skill {
			sum += n
		}
	}
	return sum
}

func TestADeviceAnswersOfflineAndItsCallsAreCountedOnce(t *testing.T) {
	t.Parallel()
	const payload = "私密 payload"
	admin, agent := edgeMarket(t, "input_schema: {type: object, properties: {text: {type: string}}}")
	admin.Publish("maker", edgeSpec("length", "1.0.0", ""), lengthCode).Want(http.StatusCreated)
	admin.Subscribe("buyer", "length")
	publishModule(t, admin.Client, edgeSpec("unsubscribed", "1.0.0", ""), wasmtest.Echo()).Want(http.StatusCreated)
	publishModule(t, admin.Client, st.Spec("paid", "1.0.0", ""), wasmtest.Echo()).Want(http.StatusCreated)
	admin.Subscribe("buyer", "paid")
	agent.Get("/edge/skills/paid/versions/1.0.0/bundle").WantError(http.StatusNotFound, "NOT_FOUND")
	agent.Get("/edge/skills/unsubscribed/versions/1.0.0/bundle").WantError(http.StatusForbidden, "NOT_SUBSCRIBED")

	link, folder := newUplink(t, admin.URL), t.TempDir()
	device := startEdge(t, link.URL, agent.Token, folder)
	require.Equal(t, []string{"echo", "length"}, device.Get("/skills").Want(http.StatusOK).Each("items", "name"))
	require.Equal(t, []string{"length", "echo"}, admin.Get("/audit?action=edge.pull").Want(http.StatusOK).Each("items", "target"))
	require.Contains(t, refusedEdge(t, link.URL, agent.Token, folder), "Another `skillyard edge`")
	require.NoError(t, device.Signal(syscall.SIGTERM))

	link.down.Store(true)
	device = startEdge(t, link.URL, agent.Token, folder)
	answer := device.Post("/skills/Echo/invoke", st.Object{"input": st.Object{"text": payload}, "task": payload, "user_id": payload}).Want(http.StatusOK)
	require.Equal(t, []string{payload, "echo", "1.0.0"}, []string{answer.At("data.text"), answer.At("metadata.skill"), answer.At("metadata.version")})
	require.Equal(t, "10", device.Invoke("length", st.Object{"text": payload}).Want(http.StatusOK).At("data.length"))
	device.Invoke("length", st.Object{"other": payload}).WantError(http.StatusBadGateway, "SKILL_FAILED")
	device.Invoke("echo", st.Object{"text": 1}).WantError(http.StatusBadRequest, "INVALID_INPUT")
	device.Invoke("paid", nil).WantError(http.StatusNotFound, "NOT_FOUND")
	device.As("wrong").Invoke("echo", nil).WantError(http.StatusUnauthorized, "UNAUTHENTICATED")
	device.Post("/skills/echo/invoke", st.Object{"version": "2"}).WantError(http.StatusNotFound, "NOT_FOUND")
	device.Post("/skills/echo/invoke", st.Object{"team": "maker"}).WantError(http.StatusForbidden, "FORBIDDEN")
	device.Post("/skills/echo/invoke", st.Object{"async": true}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	require.Error(t, device.Signal(syscall.SIGKILL))
	require.NoError(t, filepath.WalkDir(folder, func(path string, _ os.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		assert.NotContains(t, string(content), payload, path)
		assert.NotContains(t, string(content), agent.Token, path)
		return err
	}))
	backup := t.TempDir()
	require.NoError(t, os.CopyFS(backup, os.DirFS(folder)))

	link.deaf.Store(true)
	link.down.Store(false)
	device = startEdge(t, link.URL, agent.Token, folder)
	device.Invoke("echo", nil).Want(http.StatusOK)
	link.awaitSync(t)
	link.awaitSync(t)
	require.GreaterOrEqual(t, link.lost.Load(), int64(2))
	link.deaf.Store(false)
	link.awaitSync(t)
	device.Invoke("echo", nil).Want(http.StatusOK)
	link.awaitSync(t)
	require.NoError(t, device.Signal(syscall.SIGTERM))
	left, err := os.ReadDir(filepath.Join(folder, "edge-counts"))
	require.NoError(t, err)
	require.Empty(t, left)

	startEdge(t, link.URL, agent.Token, backup).Invoke("echo", nil).Want(http.StatusOK)
	link.awaitSync(t)
	for _, team := range []string{"buyer", "maker"} {
		for skill, want := range map[string][]int{"echo": {6, 2, 0}, "length": {2, 0, 1}} {
			for i, figure := range []string{"calls", "refused", "errors"} {
				assert.Equal(t, want[i], reported(t, admin.Client, team, skill, figure), "%s of %s for %s", figure, skill, team)
			}
		}
	}
	require.Contains(t, admin.Get("/teams/buyer/edge/counts").Body, "agent of buyer")
	require.NotContains(t, admin.Get("/teams/maker/edge/counts").Body, "agent of buyer")
	require.NotContains(t, link.heard(), "payload")
}

func TestADeviceFollowsTheServerAndRunsOnlyWhatMatchesItsDigest(t *testing.T) {
	t.Parallel()
	admin, agent := edgeMarket(t, "")
	link, folder := newUplink(t, admin.URL), t.TempDir()
	require.Contains(t, refusedEdge(t, link.URL, admin.Token, folder), "an agent's key")
	device := startEdge(t, link.URL, agent.Token, folder)
	answering := func() string {
		link.awaitSync(t)
		reply := device.Invoke("echo", nil)
		return cmp.Or(reply.At("error_code"), reply.At("metadata.version"))
	}

	other, err := bundle.Files{"skill.wasm": wasmtest.Echo()}.Zip()
	require.NoError(t, err)
	link.swapped.Store(&other)
	publishModule(t, admin.Client, edgeSpec("echo", "1.0.1", ""), wasmtest.Echo()).Want(http.StatusCreated)
	require.Equal(t, "1.0.0", answering())
	link.swapped.Store(nil)
	require.Equal(t, "1.0.1", answering())

	require.NoError(t, device.Signal(syscall.SIGTERM))
	kept, err := filepath.Glob(filepath.Join(folder, "edge-bundles", "*"))
	require.NoError(t, err)
	require.Len(t, kept, 1)
	require.NoError(t, os.WriteFile(kept[0], other, 0o600))
	link.down.Store(true)
	require.Contains(t, refusedEdge(t, link.URL, agent.Token, t.TempDir()), "this start needs the server")
	device = startEdge(t, link.URL, agent.Token, folder)
	require.Contains(t, device.Invoke("echo", nil).WantError(http.StatusServiceUnavailable, "UNAVAILABLE").Body, "did not match its digest")
	link.down.Store(false)
	require.Equal(t, "1.0.1", answering())

	admin.Post("/skills/echo/disable", nil).Want(http.StatusOK)
	require.Equal(t, "NOT_FOUND", answering())
	admin.Post("/skills/echo/enable", nil).Want(http.StatusOK)
	require.Equal(t, "1.0.1", answering())
	admin.Do(http.MethodDelete, "/teams/buyer/agents/"+firstListed(admin.Client, "/teams/buyer/agents"), nil).Want(http.StatusNoContent)
	require.Equal(t, "UNAUTHENTICATED", answering())
	require.NoFileExists(t, kept[0])
}

func TestADeviceKeepsIdempotencyKeysAndRateLimits(t *testing.T) {
	t.Parallel()
	admin, agent := edgeMarket(t, "runtime_constraints: {rate_limit: 20/hour}")
	device := startEdge(t, admin.URL, agent.Token, t.TempDir())
	var racing sync.WaitGroup
	ids := make([]string, 8)
	for i := range ids {
		racing.Go(func() {
			ids[i] = device.Invoke("echo", st.Object{"n": 1}, "Idempotency-Key", "k").At("metadata.call_id")
		})
	}
	racing.Wait()
	require.NotEmpty(t, ids[0])
	require.Len(t, slices.Compact(ids), 1)
	device.Invoke("echo", st.Object{"n": 2}, "Idempotency-Key", "k").WantError(http.StatusConflict, "CONFLICT")
	for range 20 {
		device.Invoke("echo", nil)
	}
	require.NotEmpty(t, device.Invoke("echo", nil).WantError(http.StatusTooManyRequests, "RATE_LIMITED").Header.Get("Retry-After"))
}

func TestAReportOfCountsIsCheckedAndNeverLowersATotal(t *testing.T) {
	t.Parallel()
	admin, agent := edgeMarket(t, "")
	run := uuid.NewString()
	count := func(changes st.Object) st.Object {
		c := st.Object{"run": run, "day": "1970-01-01", "skill": "echo", "version": "1.0.0", "calls": 5, "refused": 0, "errors": 0}
		maps.Copy(c, changes)
		return c
	}
	report := func(by *st.Client, counts ...st.Object) *st.Reply {
		return by.Post("/edge/counts", st.Object{"counts": counts})
	}

	require.Equal(t, "1", report(agent, count(nil), count(st.Object{"calls": 7}), count(st.Object{"version": "9.0.0"})).Want(http.StatusOK).At("ignored"))
	report(admin.Agent("buyer"), count(nil)).Want(http.StatusOK)
	admin.Team("stranger")
	require.Equal(t, "1", report(admin.Agent("stranger"), count(nil)).Want(http.StatusOK).At("ignored"))
	for _, wrong := range []st.Object{{"calls": -1}, {"errors": 6}, {"calls": 1e15}, {"day": "0000-01-01"}, {"day": "today"}, {"run": "urn:uuid:" + run}, {"skill": "a\x00"}} {
		report(agent, count(st.Object{"calls": 100}), count(wrong)).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	}
	require.Equal(t, 7, reported(t, admin.Client, "maker", "echo", "calls"))
	require.Zero(t, reported(t, admin.Client, "stranger", "echo", "calls"))

	admin.Do(http.MethodDelete, "/teams/buyer/subscriptions/"+firstListed(admin.Client, "/teams/buyer/subscriptions"), nil).Want(http.StatusNoContent)
	require.Empty(t, agent.Get("/edge/skills").Want(http.StatusOK).Each("items", "name"))
	report(agent, count(st.Object{"calls": 9})).Want(http.StatusOK)
	require.Equal(t, 9, reported(t, admin.Client, "buyer", "echo", "calls"))
}
