package e2e

var whoMayPrivacy = routeTable{}
