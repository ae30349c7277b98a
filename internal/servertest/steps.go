package servertest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

// Team makes a team named as its slug.
func (c *Client) Team(slug string) {
	c.t.Helper()
	c.Post("/teams", Object{"slug": slug, "name": slug}).Want(http.StatusCreated)
}

// Person makes a person with an organisation role, or none, and returns their client.
func (c *Client) Person(email, role string) *Client {
	c.t.Helper()
	c.Post("/users", Object{"email": email, "name": email, "role": role}).Want(http.StatusCreated)
	return c.As(c.Post("/users/"+email+"/tokens", Object{"name": "test"}).Want(http.StatusCreated).At("token"))
}

// Member makes ROLE@TEAM.example, with that role in that team, and returns their client.
func (c *Client) Member(team, role string) *Client {
	c.t.Helper()
	email := role + "@" + team + ".example"
	person := c.Person(email, "")
	c.Do(http.MethodPut, "/teams/"+team+"/members/"+email, Object{"role": role}).Want(http.StatusOK)
	return person
}

// Agent makes an agent and returns its client.
func (c *Client) Agent(team string) *Client {
	c.t.Helper()
	return c.As(c.Post("/teams/"+team+"/agents", Object{"name": "agent of " + team}).Want(http.StatusCreated).At("key"))
}

// Publish publishes a manifest, with Python code unless that is "".
func (c *Client) Publish(team, spec, code string) *Reply {
	c.t.Helper()
	return c.Post("/teams/"+team+"/skills", Form{"spec": []byte(spec), "code": []byte(code)})
}

// Subscribe subscribes a team to a skill.
func (c *Client) Subscribe(team, skill string) *Reply {
	c.t.Helper()
	return c.Post("/teams/"+team+"/subscriptions", Object{"skill": skill}).Want(http.StatusCreated)
}

// Grant gives a team a budget.
func (c *Client) Grant(team, amount string) {
	c.t.Helper()
	c.Post("/teams/"+team+"/grants", Object{"amount": amount, "memo": "test"}).Want(http.StatusCreated)
}

// Balance returns one figure of a team's balance, such as "spent".
func (c *Client) Balance(team, figure string) string {
	c.t.Helper()
	return c.Get("/teams/" + team + "/balance").Want(http.StatusOK).At(figure)
}

// Invoke calls a skill.
func (c *Client) Invoke(skill string, input any, headers ...string) *Reply {
	c.t.Helper()
	return c.Post("/skills/"+skill+"/invoke", Object{"input": input}, headers...)
}

// Market makes the teams "maker" and "buyer", has maker publish a skill and buyer subscribe to it
// with a budget, unless that is "", and returns buyer's agent.
func (c *Client) Market(spec, code, budget string) *Client {
	c.t.Helper()
	c.Team("maker")
	c.Team("buyer")
	c.Subscribe("buyer", c.Publish("maker", spec, code).Want(http.StatusCreated).At("name"))
	if budget != "" {
		c.Grant("buyer", budget)
	}
	return c.Agent("buyer")
}

// Spec is a manifest at two cents a call, with more lines of YAML.
func Spec(name, version, more string) string {
	return fmt.Sprintf("name: %s\nversion: %s\ndescription: A skill for a test.\nbilling_metrics: {base_cost_cents: 2}\n%s\n", name, version, more)
}

// HTTPSpec is Spec for version 1.0.0 of a skill that answers at url.
func HTTPSpec(name, url, more string) string {
	return Spec(name, "1.0.0", "endpoints: {http: \""+url+"\"}\n"+more)
}

// Upstream serves handler on loopback until the test ends, and returns its URL.
func Upstream(t testing.TB, handler http.HandlerFunc) string {
	upstream := httptest.NewServer(handler)
	t.Cleanup(upstream.Close)
	return upstream.URL
}

// Echo answers with the request's body.
func Echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body)
}
