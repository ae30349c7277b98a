package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
	"skillyard/internal/subscription"
)

func TestSubscriptionTerms(t *testing.T) {
	now := clock.At(time.Now())
	admin := st.Start(t, func(s *st.Setup) { s.Clock = now })
	url := st.Upstream(t, st.Echo)
	admin.Team("maker")
	admin.Team("buyer")
	admin.Grant("buyer", "10")
	maker, buyer, agent := admin.Member("maker", "owner"), admin.Member("buyer", "owner"), admin.Agent("buyer")
	const subs = "/teams/buyer/subscriptions"
	publish := func(name, version string, cents int, more string) {
		spec := fmt.Sprintf("name: %s\nversion: %s\ndescription: A skill for a test.\nbilling_metrics: {base_cost_cents: %d}\nendpoints: {http: %q}\n%s\n", name, version, cents, url, more)
		maker.Post("/teams/maker/skills", st.Form{"spec": []byte(spec), "promote": "true"}).Want(http.StatusCreated)
	}
	paid := func(name string) string {
		reply := agent.Invoke(name, st.Object{}).Want(http.StatusOK)
		return reply.At("metadata.version") + " " + reply.At("metadata.cost")
	}
	refused := func(name string) string {
		return agent.Invoke(name, st.Object{}).WantError(http.StatusForbidden, "NOT_SUBSCRIBED").At("error_message")
	}
	inbox := func(of *st.Client) string { return strings.Join(of.Get("/notifications").Each("items", "title"), "\n") }
	access := func(name string, change st.Object) *st.Reply {
		return maker.Do(http.MethodPatch, "/skills/"+name+"/access", change)
	}
	decide := func(name, decision string) {
		id := maker.Get("/skills/" + name + "/subscribers").At("items.0.id")
		maker.Post("/skills/"+name+"/subscribers/"+id+"/"+decision, st.Object{"reason": "Our reason."}).Want(http.StatusOK)
	}
	const text, secret = "category: Text", "category: text\nsecurity_policy: {data_classification: confidential}"

	// A category takes in present and later skills, within its ceiling and never past an approval.
	publish("early", "1.0.0", 2, text)
	id := buyer.Post(subs, st.Object{"category": "text", "price_ceiling": "0.05"}).Want(http.StatusCreated).At("id")
	category := subs + "/" + id
	buyer.Post(subs, st.Object{"category": " TEXT"}).WantError(http.StatusConflict, "CONFLICT")
	publish("later", "1.0.0", 3, text)
	publish("dear", "1.0.0", 9, text)
	publish("private", "1.0.0", 1, secret)
	require.Equal(t, "1.0.0 0.03", paid("later"))
	require.True(t, strings.HasSuffix(agent.Invoke("early", st.Object{}).At("metadata.audit.authorized_by"), "subscription "+id))
	require.Contains(t, refused("dear"), "ceiling of 0.05")
	require.Contains(t, refused("private"), "approval")
	require.Contains(t, inbox(maker), "buyer asks to subscribe to private.")
	decide("private", "decline")
	require.Contains(t, inbox(buyer), "private was declined. Our reason.")
	publish("private", "2.0.0", 1, text)
	require.Contains(t, refused("private"), "Our reason.")
	require.Equal(t, "pending", buyer.Subscribe("buyer", "private").At("status"))

	// What it took in keeps its major, and its price until notice runs out or is accepted.
	publish("early", "2.0.0", 4, text)
	publish("early", "1.1.0", 3, text)
	maker.Post("/skills/early/versions/1.1.0/promote", nil).Want(http.StatusOK)
	require.Equal(t, "1.1.0 0.02", paid("early"))
	require.Contains(t, inbox(buyer), "The price of early rises to 0.03 USD per call")
	early := subs + "/" + maker.Get("/skills/early/subscribers").At("items.0.id")
	buyer.Post(early+"/accept", st.Object{"price": "0.025"}).WantError(http.StatusConflict, "CONFLICT")
	buyer.Post(early+"/accept", nil).Want(http.StatusOK)
	require.Equal(t, "1.1.0 0.03", paid("early"))
	buyer.Do(http.MethodPatch, early, st.Object{"range": "2.x"}).WantError(http.StatusConflict, "CONFLICT")
	buyer.Do(http.MethodPatch, early, st.Object{"range": "2.x", "price": "0.04"}).Want(http.StatusOK)
	require.Equal(t, "2.0.0 0.04", paid("early"))

	// No notice passes the ceiling.
	publish("later", "1.1.0", 9, text)
	now.Advance(subscription.PriceNotice)
	require.Equal(t, "1.0.0 0.03", paid("later"))
	require.Contains(t, agent.Post("/skills/later/invoke", st.Object{"version": "1.1.0"}).Want(http.StatusForbidden).At("error_message"), "raise the ceiling")
	buyer.Do(http.MethodPatch, category, st.Object{"price_ceiling": "0.10"}).Want(http.StatusOK)
	require.Equal(t, "1.1.0 0.09", paid("later"))
	require.Equal(t, "1.0.0 0.09", paid("dear"))
	maker.Post("/skills/later/rollback", nil).Want(http.StatusOK)
	require.Contains(t, inbox(buyer), "later is down: it is now 0.03 USD per call")

	// A need for approval that comes later pauses it.
	publish("dear", "1.1.0", 9, secret)
	require.Contains(t, refused("dear"), "approval")
	access("later", st.Object{"approve_subscribers": true, "confirm": true}).Want(http.StatusOK)
	require.Contains(t, refused("later"), "approval")
	decide("later", "approve")
	require.Equal(t, "1.0.0 0.03", paid("later"))

	// Narrowing asks first and then hides the skill. Widening is no way round a notice.
	require.Contains(t, access("early", st.Object{"visibility": "own"}).Want(http.StatusConflict).At("error_message"), "buyer")
	access("early", st.Object{"visibility": "own", "confirm": true}).Want(http.StatusOK)
	agent.Invoke("early", st.Object{}).WantError(http.StatusNotFound, "NOT_FOUND")
	require.NotContains(t, buyer.Get("/skills/earlyy").Want(http.StatusNotFound).At("error_message"), "mean early")
	require.NotContains(t, agent.Get("/skills").Each("items", "name"), "early")
	admin.Post(subs, st.Object{"skill": "early"}).WantError(http.StatusNotFound, "NOT_FOUND")
	publish("early", "2.1.0", 6, text)
	access("early", st.Object{"visibility": "teams", "teams": []string{"buyer"}}).Want(http.StatusOK)
	require.Contains(t, agent.Get("/skills").Each("items", "name"), "early")
	require.Equal(t, "2.1.0 0.04", paid("early"))

	// A direct subscription takes over the terms, and outlives the category's.
	require.Equal(t, "0.04", buyer.Subscribe("buyer", "early").At("price"))
	buyer.Do(http.MethodDelete, category, nil).Want(http.StatusNoContent)
	require.Equal(t, "2.1.0 0.04", paid("early"))
	require.Contains(t, refused("later"), "does not subscribe")
}
