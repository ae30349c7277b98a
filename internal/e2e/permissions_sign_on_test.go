package e2e

var whoMaySignOn = routeTable{}
