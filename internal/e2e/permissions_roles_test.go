package e2e

var whoMayRoles = routeTable{}
