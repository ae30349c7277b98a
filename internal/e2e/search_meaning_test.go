package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

// embeddingsMock puts texts about vehicles on one axis, about food on another, and the rest on a third.
type embeddingsMock struct {
	texts, trucks atomic.Int64
	down, stalls  atomic.Bool
}

func (m *embeddingsMock) serve(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Model string
		Input []string
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.Model != "tiny" || r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer k" {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	m.texts.Add(int64(len(asked.Input)))
	if m.stalls.Load() {
		<-r.Context().Done()
	}
	if m.down.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if strings.Contains(strings.Join(asked.Input, " "), "overlong") {
		w.WriteHeader(http.StatusRequestEntityTooLarge)
		return
	}
	var data []st.Object
	for i, text := range asked.Input {
		vector := []float64{0, 0, 0, 0, 3}
		if strings.Contains(text, "lorry") || strings.Contains(text, "truck") {
			m.trucks.Add(1)
			vector = []float64{3, 0, 0, 0, 0}
		} else if strings.Contains(text, "bread") || strings.Contains(text, "loaf") {
			vector = []float64{0, 3, 0, 0, 0}
		}
		data = append(data, st.Object{"index": i, "embedding": vector})
	}
	_ = json.NewEncoder(w).Encode(st.Object{"data": data})
}

func TestSearchGoesByMeaningAndCarriesOnWithoutIt(t *testing.T) {
	mock, now, upstream := &embeddingsMock{}, clock.At(time.Now()), st.Upstream(t, st.Echo)
	endpoint := st.Upstream(t, mock.serve)
	s := st.Start(t, func(setup *st.Setup) {
		setup.Clock, setup.EmbeddingsURL, setup.EmbeddingsModel, setup.EmbeddingsKey = now, endpoint+"/v1/", "tiny", "k"
	})
	embed := func(s *st.Server) { require.NoError(t, s.Running.App.Marketplace.Embed(t.Context())) }
	finds := func(c *st.Client, words, name string) {
		// A busy machine can make the endpoint miss its time once.
		require.Eventually(t, func() bool {
			now.Advance(time.Minute)
			return strings.Join(namesFound(c, words), " ") == name
		}, 10*time.Second, 10*time.Millisecond, words)
	}
	s.Team("maker")
	s.Team("other")
	// The endpoint refuses the first skill's text, which must not keep the second from its vector.
	s.Publish("maker", st.HTTPSpec("overlong", upstream, ""), "").Want(http.StatusCreated)
	s.Publish("maker", st.HTTPSpec("truck_hire", upstream, ""), "").Want(http.StatusCreated)
	embed(s)
	finds(s.Client, "lorry", "truck_hire")
	require.Empty(t, namesFound(s.Client, "zebra"))

	trucks := mock.trucks.Load()
	replica := s.Replica()
	embed(replica)
	require.Equal(t, trucks, mock.trucks.Load(), "a replica reads the stored vectors")
	finds(replica.Client, "lorry", "truck_hire")
	replica.Running.Stop()

	mock.stalls.Store(true)
	require.Equal(t, []string{"truck_hire"}, namesFound(s.Client, "trucks"))
	before := mock.texts.Load()
	require.Equal(t, []string{"truck_hire"}, namesFound(s.Client, "hiring"))
	require.Equal(t, before, mock.texts.Load(), "the next search does not wait for it")

	mock.stalls.Store(false)
	mock.down.Store(true)
	s.Do(http.MethodPut, "/settings/catalogue", st.Object{"require_review": true}).Want(http.StatusOK)
	s.Publish("maker", st.HTTPSpec("bread_orders", upstream, ""), "").Want(http.StatusCreated)
	embed(s)
	require.Equal(t, []string{"bread_orders"}, namesFound(s.Client, "bread"))
	mock.down.Store(false)
	now.Advance(time.Minute)
	embed(s)
	finds(s.Client, "loaf", "bread_orders")
	require.Empty(t, namesFound(s.Agent("other"), "loaf"), "it is not listed yet")
}
