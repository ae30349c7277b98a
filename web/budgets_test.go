package web_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func (b *browser) importBudgets(file string) page {
	const path = "/billing/budgets/imports"
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(b.t, form.WriteField("_csrf", b.get(path).find(`name="_csrf" value="([^"]*)"`)[0]))
	part, err := form.CreateFormFile("file", "budgets.csv")
	require.NoError(b.t, err)
	_, err = io.WriteString(part, file)
	require.NoError(b.t, err)
	require.NoError(b.t, form.Close())
	response, err := b.client.Post(b.origin+path, form.FormDataContentType(), &body)
	require.NoError(b.t, err)
	defer func() { require.NoError(b.t, response.Body.Close()) }()
	html, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	return page{response, string(html)}
}

func TestBudgetsAreManagedByFormsAlone(t *testing.T) {
	s := servertest.Start(t)
	agent := s.Market(servertest.HTTPSpec("echo", servertest.Upstream(t, servertest.Echo), ""), "", "")
	s.Person("finance@example.com", "finance")
	s.Member("buyer", "owner")
	finance, owner := browserOf(t, s, "finance@example.com"), browserOf(t, s, "owner@buyer.example")
	const budget, caps = "/teams/buyer/billing/budget", "/teams/buyer/billing/caps"

	refused := owner.post(budget+"/requests", "amount", "lots", "reason", "A launch")
	require.Contains(t, refused.HTML, `aria-invalid="true"`)
	require.Contains(t, refused.HTML, `value="A launch"`)
	require.Contains(t, owner.post(budget+"/requests", "amount", "40", "reason", "A launch").HTML, "Finance has your request.")
	require.Contains(t, finance.get("/").HTML, "buyer asks for $40.00 more")
	approve := finance.get(budget).find(`action="([^"]*/approve)"`)[0]
	require.Contains(t, finance.post(approve, "amount", "25", "note", "For now").HTML, "Finance: For now")
	require.Contains(t, finance.post(approve, "amount", "25", "note", "").HTML, "already approved")
	require.Contains(t, finance.post(budget, "allowance", "10", "unused", "expires", "credit_limit", "").HTML, "$10.00 a month, expiring")
	require.Equal(t, http.StatusForbidden, owner.post(budget, "allowance", "99", "unused", "expires").StatusCode)

	on := owner.get(caps).find(`value="(agent:\d+)"`)[0]
	require.Contains(t, owner.post(caps, "on", on, "monthly_cap", "0").HTML, "The cap on agent of buyer is saved.")
	agent.Invoke("echo", object{}).WantError(http.StatusPaymentRequired, "BUDGET_EXCEEDED")
	require.Contains(t, owner.post(owner.get(caps).find(`action="([^"]*/remove[^"]*)"`)[0]).HTML, "No caps")
	agent.Invoke("echo", object{}).Want(http.StatusOK)

	require.Contains(t, finance.importBudgets("team;grant\nbuyer;1,000").HTML, "Row 2")
	require.Contains(t, finance.importBudgets("team;grant\nbuyer;1,000\nnobody;1").HTML, "Row 3: There is no team")
	preview := finance.importBudgets("team;grant;cost centre\nbuyer;1,50;<b>")
	require.Contains(t, preview.HTML, "Cost centre &lt;b&gt; from")
	require.Contains(t, finance.post(preview.Request.URL.Path).HTML, "The import is applied.")
	require.Contains(t, finance.post(preview.Request.URL.Path).HTML, "already applied")
	require.Equal(t, "36.48", s.Balance("buyer", "available"))

	const centres = "/billing/budgets/cost-centres"
	require.Contains(t, finance.post(centres, "team", "buyer", "cost_centre", "CC-9", "from", "2199-01-01").HTML, "From Jan 1, 2199")
}
