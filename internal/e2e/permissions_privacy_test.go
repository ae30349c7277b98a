package e2e

import st "skillyard/internal/servertest"

var whoMayPrivacy = routeTable{
	"GET /privacy/retention":             {everyone, nil},
	"PUT /privacy/retention":             {"", st.Object{"public_days": 90, "internal_days": 30, "confidential_days": 7}},
	"POST /privacy/erasures":             {"", st.Object{"user_id": "u"}},
	"POST /teams/{team}/erasures":        {"owner", st.Object{"user_id": "u"}},
	"POST /privacy/marks/trace":          {"auditor", st.Object{"mark": "m"}},
	"GET /privacy/privacy_audit_log.csv": {"auditor", nil},
}
