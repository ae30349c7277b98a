package e2e

import st "skillyard/internal/servertest"

var whoMayImports = routeTable{
	"POST /teams/{team}/imports":           {managers, st.Object{}},
	"POST /teams/{team}/imports/preview":   {managers, st.Object{}},
	"GET /teams/{team}/imports":            {managers, nil},
	"GET /teams/{team}/imports/{id}":       {managers, nil},
	"GET /teams/{team}/imports/{id}/tools": {managers, nil},
	"POST /teams/{team}/imports/{id}/run":  {managers, st.Object{}},
	"POST /teams/{team}/imports/{id}/read": {managers, nil},
	"PUT /teams/{team}/imports/{id}/watch": {managers, st.Object{"watch": false}},
	"DELETE /teams/{team}/imports/{id}":    {managers, nil},
}
