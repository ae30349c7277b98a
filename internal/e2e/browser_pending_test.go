package e2e_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func TestBrowserShowsAPendingCallsExpiryInTheReadersZone(t *testing.T) {
	server := st.Start(t, func(setup *st.Setup) { setup.Clock = clock.At(time.Date(2101, 3, 1, 20, 0, 0, 0, time.UTC)) })
	agent := server.Market(st.Spec("asks", "1.0.0", "steps: [{id: check, approval: {role: owner}}]"), "", "1")
	call := "/calls/" + agent.Invoke("asks", nil).Want(http.StatusAccepted).At("metadata.call_id")
	require.Eventually(t, func() bool { return agent.Get(call).At("pending.state") == "waiting" }, time.Minute, 20*time.Millisecond)

	reader := newVisitor(t, startBrowser(t), server.URL)
	reader.open(server.Post("/users", st.Object{"email": "reader@example.com", "name": "Test Reader", "role": "admin"}).Want(http.StatusCreated).At("password_url"))
	reader.fill("Password", "a long test password")
	reader.follow("Save and sign in")
	reader.check(proto.EmulationSetTimezoneOverride{TimezoneID: "Asia/Tokyo"}.Call(reader.page), "choosing a zone")
	reader.open(call)
	require.Equal(t, "Apr 1, 2101", reader.text(".stats time"))
}
