package web

import (
	"strings"

	"skillyard/internal/authz"
	"skillyard/views"
	"skillyard/views/ui"
)

// billingTab is a page under /billing, or under a team's billing.
type billingTab struct {
	label, path string
	shown       bool
}

// financeTabs are the pages of /billing. A view draws them under its head with ui.Tabs("Finance", tabs).
func (v *visit) financeTabs() []ui.Link {
	return v.billingTabs("/billing", []billingTab{
		{"Teams", "", true},
		{"Budgets", "/budgets", true},
		{"Net", "/net", true},
		{"Who owes whom", "/debts", true},
		{"By cost centre", "/by-cost-centre", true},
		{"Ledger", "/ledger", true},
		{"Corrections", "/corrections", v.may(authz.ReadBilling, authz.Org())},
		{"Statements", "/statements", v.may(authz.ReadBilling, authz.Org())},
		{"Exports", "/exports", v.may(authz.ReadBilling, authz.Org())},
		{"Proof", "/proof", v.may(authz.VerifyLedger, authz.Org())},
	})
}

// teamBillingTabs are the pages of a team's billing.
func (v *visit) teamBillingTabs() []ui.Link {
	return v.billingTabs(views.TeamURL(v.team.Slug)+"/billing", []billingTab{
		{"Spending", "", true},
		{"Budget", "/budget", true},
		{"Caps", "/caps", true},
		{"Earnings", "/earnings", true},
		{"Ledger", "/ledger", true},
		{"Statements", "/statements", true},
		{"Exports", "/exports", true},
	})
}

// billingTabs marks the tab that the page lies under, and keeps the chosen month from tab to tab.
func (v *visit) billingTabs(root string, tabs []billingTab) (links []ui.Link) {
	here := strings.TrimPrefix(v.Request().URL.Path, root)
	for _, tab := range tabs {
		if tab.shown {
			current := here == tab.path || tab.path != "" && strings.HasPrefix(here, tab.path+"/")
			links = append(links, ui.Link{Label: tab.label, URL: views.InMonth(root+tab.path, v.QueryParam("month")), Current: current})
		}
	}
	return links
}
