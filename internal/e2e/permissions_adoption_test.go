package e2e

var whoMayAdoption = routeTable{}
