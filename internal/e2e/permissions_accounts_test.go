package e2e

var whoMayAccounts = routeTable{}
