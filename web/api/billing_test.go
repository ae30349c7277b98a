package api_test

import (
	"encoding/csv"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/servertest"
)

func TestAChargeShowsInTheBalanceAndTheExport(t *testing.T) {
	s := servertest.Start(t, func(setup *servertest.Setup) { setup.Clock = clock.At(time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)) })
	require.NoError(t, s.Running.App.Billing.Configure(t.Context(), authz.System(), "EUR", ""))
	agent := s.Market(servertest.HTTPSpec("echo", servertest.Upstream(t, servertest.Echo), ""), "", "")
	refusal := agent.Invoke("echo", nil).WantError(http.StatusPaymentRequired, "BUDGET_EXCEEDED")
	require.Equal(t, "This call needs 0.02 EUR, but the team's budget has 0.00 EUR available. Finance can grant more.", refusal.At("error_message"))

	finance := s.Person("finance@example.com", "finance")
	grant := func() *servertest.Reply {
		return finance.Post("/teams/buyer/grants", servertest.Object{"amount": "1"}, "Idempotency-Key", "q1").Want(http.StatusCreated)
	}
	require.Equal(t, grant().Body, grant().Body)
	agent.Invoke("echo", nil).Want(http.StatusOK)
	agent.Invoke("echo", nil).Want(http.StatusOK)
	require.JSONEq(t, `{"available": "0.96", "credit_limit": "0.00", "held": "0.00", "spent": "0.04", "earned": "0.00", "currency": "EUR"}`, finance.Get("/teams/buyer/balance").Body)

	export := finance.Get("/billing/export?month=2026-03&team=buyer").Want(http.StatusOK)
	require.Equal(t, "text/csv; charset=utf-8", export.Header.Get("Content-Type"))
	require.Equal(t, `attachment; filename="skillyard-charges-2026-03-buyer.csv"`, export.Header.Get("Content-Disposition"))
	rows, err := csv.NewReader(strings.NewReader(export.Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	require.Equal(t, []string{"date", "team", "agent", "skill", "version", "provider_team", "calls", "units", "amount", "currency"}, rows[0][1:11])
	require.Equal(t, []string{"2026-03-09", "buyer", "agent of buyer", "echo", "1.0.0", "maker", "2", "2", "0.04", "EUR"}, rows[1][1:11])
	require.Contains(t, finance.Get("/billing/export?format=docx").WantError(http.StatusBadRequest, "INVALID_REQUEST").At("error_message"), "csv")
}

func TestAnExportThatFailsIsAnErrorAndNotAnEmptyBill(t *testing.T) {
	s := servertest.Start(t)
	require.NoError(t, s.Running.App.DB.Read(t.Context()).Exec(`ALTER TABLE ledger_days RENAME TO elsewhere`).Error)
	reply := s.Get("/billing/export").WantError(http.StatusInternalServerError, "INTERNAL_ERROR")
	require.Empty(t, reply.Header.Get("Content-Disposition"))
}
