package demo

import (
	"fmt"
	"strings"
)

// Announcement says how to get into the demo that is served at address, such as http://127.0.0.1:8080.
func (d *Demo) Announcement(address string) string {
	var people strings.Builder
	for _, p := range signIns {
		role := p.role
		if p.team != "" {
			role += " in the team " + p.team
		}
		fmt.Fprintf(&people, "  %-24s %s\n", p.email, role)
	}
	return fmt.Sprintf(`
This is the demo: its people, teams and past usage are made up. Sign in as any of:

%[2]s
  Password: %[3]s

For the API, as the administrator and as an agent of the team %[6]s:

  export SKILLYARD_URL=%[1]s
  export SKILLYARD_TOKEN=%[4]s
  export AGENT_KEY=%[5]s

  curl $SKILLYARD_URL/api/v1/skills/loan_schedule/invoke -H "Authorization: Bearer $AGENT_KEY" \
    -H 'Content-Type: application/json' -d '{"input": {"principal": "1200", "annual_rate_percent": 12, "months": 3}}'
`, address, people.String(), d.credentials.Password, d.credentials.Token, d.credentials.AgentKey, support)
}
