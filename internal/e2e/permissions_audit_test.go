package e2e

var whoMayAudit = routeTable{
	"GET /audit/entries/{id}": {"auditor", nil},
	"GET /audit/verify":       {"auditor", nil},
	"GET /audit/head":         {"auditor", nil},
	"GET /audit/export":       {"auditor", nil},
	"GET /audit/calls":        {"auditor", nil},
}
