package e2e

import st "skillyard/internal/servertest"

var whoMayRoles = routeTable{
	"GET /permissions":                  {everyone, nil},
	"GET /why":                          {everyone, nil},
	"GET /roles":                        {"auditor", nil},
	"POST /roles":                       {"", st.Object{"name": "designer", "kind": "named"}},
	"GET /roles/{role}":                 {"auditor", nil},
	"PUT /roles/{role}":                 {"", st.Object{}},
	"DELETE /roles/{role}":              {"", nil},
	"GET /roles/{role}/holders":         {"auditor", nil},
	"POST /roles/{role}/holders":        {"", st.Object{"who": "maker"}},
	"DELETE /roles/{role}/holders/{id}": {"", nil},
	"GET /teams/{team}/roles":           {teamReaders, nil},
	"GET /teams/{team}/classifications": {teamReaders, nil},
	"PUT /teams/{team}/classifications": {"", st.Object{"allowed": []string{"public", "internal", "confidential", "restricted"}}},
}
