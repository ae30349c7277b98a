package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/origin/origintest"
	st "skillyard/internal/servertest"
)

func TestOneTeamsSlowSourcesHoldBackNoOtherTeam(t *testing.T) {
	t.Parallel()
	admin, owner := importer(t)
	var waiting atomic.Int64
	silent := st.Upstream(t, func(http.ResponseWriter, *http.Request) {
		waiting.Add(1)
		<-t.Context().Done()
	})
	for n := range 4 {
		owner.Post(sourcesPath, st.Object{"kind": "git", "url": fmt.Sprint(silent, "/", n)}).Want(http.StatusCreated)
	}
	require.Eventually(t, func() bool { return waiting.Load() >= 2 }, time.Minute, 20*time.Millisecond)

	admin.Team("other")
	repository := origintest.StartGit(t, "")
	repository.Commit(map[string]string{"guide/SKILL.md": guideText("guide", "One.")})
	id := admin.Post("/teams/other/sources", st.Object{"kind": "git", "url": repository.URL}).Want(http.StatusCreated).At("id")
	awaitSource(t, admin.Client, "/teams/other/sources/"+id, "state", "in_step")
	require.EqualValues(t, 2, waiting.Load())
}
