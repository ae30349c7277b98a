package e2e

import st "skillyard/internal/servertest"

var whoMayAccounts = routeTable{
	"GET /users/{email}":                             {"auditor", nil},
	"POST /users/{email}/deactivate":                 {"", nil},
	"POST /users/{email}/reactivate":                 {"", nil},
	"GET /flagged-skills":                            {everyone, nil},
	"GET /users/{email}/sign-ins":                    {"member", nil},
	"DELETE /users/{email}/sign-ins":                 {"member", nil},
	"DELETE /users/{email}/sign-ins/{id}":            {"member", nil},
	"GET /teams/{team}/agents/{id}/keys":             {teamReaders, nil},
	"POST /teams/{team}/agents/{id}/keys":            {managers, nil},
	"DELETE /teams/{team}/agents/{id}/keys/{key_id}": {managers, nil},
	"GET /teams/{team}/archive":                      {"", nil},
	"POST /teams/{team}/archive":                     {"", nil},
	"POST /teams/{team}/restore":                     {"", nil},
	"POST /people-imports":                           {"", st.Form{"file": []byte("email,name\nnew@example.org,New\n")}},
	"GET /people-imports/{id}":                       {"", nil},
	"POST /people-imports/{id}/apply":                {"", nil},
}
