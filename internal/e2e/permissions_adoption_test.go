package e2e

import st "skillyard/internal/servertest"

const (
	adoptionReaders  = managers + " finance auditor curator outsider"
	adoptionManagers = managers + " curator outsider"
)

// The outsider is let in for the tools of their own team.
var whoMayAdoption = routeTable{
	"POST /usage":                              {"agent", st.Object{"batch_id": "b", "uses": []st.Object{{"tool": "t", "duration_ms": 1}}}},
	"GET /adoption":                            {adoptionReaders, nil},
	"GET /adoption/skills":                     {adoptionReaders, nil},
	"GET /outside-tools":                       {adoptionReaders, nil},
	"GET /outside-tools/{tool}":                {adoptionReaders, nil},
	"DELETE /outside-tools/{tool}":             {adoptionManagers, nil},
	"GET /outside-tools/{tool}/suggestions":    {adoptionManagers, nil},
	"PUT /outside-tools/{tool}/replacement":    {adoptionManagers, st.Object{"skill": "echo"}},
	"DELETE /outside-tools/{tool}/replacement": {adoptionManagers, nil},
}
