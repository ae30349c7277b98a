package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/exporting"
	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func TestAnOperatorWithoutATokenIsNoAdministratorToLeaveBehind(t *testing.T) {
	s := st.Start(t)
	const tokens = "/users/operator@skillyard.invalid/tokens"
	boss := s.Person("boss@example.com", "admin")
	boss.Do(http.MethodDelete, tokens+"/"+boss.Get(tokens).Want(http.StatusOK).At("items.0.id"), nil).Want(http.StatusNoContent)
	require.Contains(t, giveRole(boss, "/users/boss@example.com/role", "").Want(http.StatusConflict).At("error_message"), "last administrator")
}

func TestAScheduledExportSkipsADeactivatedRecipient(t *testing.T) {
	box, now := st.NewMailbox(t), clock.At(time.Date(2031, 3, 10, 12, 0, 0, 0, time.UTC))
	s := st.Start(t, box.Serve, func(setup *st.Setup) { setup.Clock = now })
	s.Person("leaver@example.com", "finance")
	s.Post("/billing/export-schedules", st.Object{"format": "csv", "recipients": []string{"books@example.com", "leaver@example.com"}}).Want(http.StatusCreated)
	s.Post("/users/leaver@example.com/deactivate", nil).Want(http.StatusOK)
	require.NoError(t, s.Running.App.Exporting.Deliver(t.Context(), exporting.Delivery{ScheduleID: 1, Month: "2031-02"}))
	var to []string
	require.NoError(t, s.Running.App.DB.Read(t.Context()).Raw("SELECT args ->> 'to' FROM river_job WHERE kind = 'mail'").Scan(&to).Error)
	require.Equal(t, []string{"books@example.com"}, to)
}
