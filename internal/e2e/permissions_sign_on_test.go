package e2e

import st "skillyard/internal/servertest"

var whoMaySignOn = routeTable{
	"GET /sign-on":                   {"", nil},
	"PUT /sign-on":                   {"", st.Object{"issuer": "no address", "client_id": "c"}},
	"DELETE /sign-on":                {"", nil},
	"PUT /sign-on/passwords":         {"", st.Object{"passwords": true}},
	"GET /sign-on/mappings":          {"", nil},
	"POST /sign-on/mappings":         {"", st.Object{"group": "g", "team": "maker", "role": "member"}},
	"DELETE /sign-on/mappings/{id}":  {"", nil},
	"GET /sign-on/agents":            {"", nil},
	"POST /sign-on/agents":           {"", st.Object{"team": "maker", "agent": "a", "kind": "subject", "value": "s"}},
	"DELETE /sign-on/agents/{id}":    {"", nil},
	"DELETE /sign-on/people/{email}": {"", nil},
}
