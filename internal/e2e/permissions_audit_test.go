package e2e

var whoMayAudit = routeTable{}
