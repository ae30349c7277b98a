package billing_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/notify"
)

func TestADoubleClickMakesOneGrant(t *testing.T) {
	f := newFixture(t)
	form := budgeting.GrantForm{Amount: " 12.50 ", Memo: "Q1", IdempotencyKey: "form-1"}
	grants := make([]ledger.Grant, 6)
	var clicks errgroup.Group
	for i := range grants {
		clicks.Go(func() (err error) {
			grants[i], err = budgeting.New(f.Core).Grant(t.Context(), finance, "buyer", form)
			return err
		})
	}
	require.NoError(t, clicks.Wait())
	for _, grant := range grants {
		require.Equal(t, grants[0], grant)
	}
	balance, err := f.Balance(t.Context(), owner, "buyer")
	require.NoError(t, err)
	require.Equal(t, ledger.Balance{Available: 1250 * money.Cent}, balance)
	require.EqualValues(t, 1, f.count("audit_entries"))
	var inbox []notify.Notification
	require.NoError(t, f.DB.Read(t.Context()).Find(&inbox).Error)
	require.Len(t, inbox, 1)
	require.Equal(t, owner.UserID, inbox[0].UserID)
	require.Equal(t, "Finance granted 12.50 USD to 客服", inbox[0].Title)

	form.Amount = "13"
	_, err = budgeting.New(f.Core).Grant(t.Context(), finance, "buyer", form)
	require.True(t, fault.Is(err, fault.Conflict))
}

func TestPromise6_AGrantCommitsWithItsAuditEntryAndNotificationOrNotAtAll(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.DB.Read(t.Context()).Exec(`ALTER TABLE notifications ADD CHECK (false)`).Error)
	_, err := budgeting.New(f.Core).Grant(t.Context(), finance, "buyer", budgeting.GrantForm{Amount: "1"})
	require.ErrorContains(t, err, "notifications")
	require.Zero(t, f.count("ledger_entries"))
	require.Zero(t, f.count("audit_entries"))
}

func TestABadGrantIsRefused(t *testing.T) {
	f := newFixture(t)
	_, err := budgeting.New(f.Core).Grant(t.Context(), finance, "buyer", budgeting.GrantForm{Amount: "9999999999"})
	require.NoError(t, err)
	for amount, cause := range map[string]string{
		"": "digits", "1,50": "no commas", "1e3": "digits", "0": "more than zero", "-5": "more than zero",
		"0.0000001": "decimals", "99999999999999999999": "larger than", "2": "a budget holds at most",
	} {
		_, err := budgeting.New(f.Core).Grant(t.Context(), finance, "buyer", budgeting.GrantForm{Amount: amount})
		require.True(t, fault.Is(err, fault.InvalidRequest), amount)
		require.ErrorContains(t, err, cause)
	}
	_, err = budgeting.New(f.Core).Grant(t.Context(), finance, "buyer", budgeting.GrantForm{Amount: "1", Memo: "a\x00"})
	require.ErrorContains(t, err, "NUL")
	_, err = budgeting.New(f.Core).Grant(t.Context(), owner, "buyer", budgeting.GrantForm{Amount: "1"})
	require.True(t, fault.Is(err, fault.Forbidden))
	require.EqualValues(t, 1, f.count("ledger_entries"))
}

func TestConfigureKeepsWhatIsLeftEmptyAndAuditsOnlyAChange(t *testing.T) {
	f := newFixture(t)
	require.True(t, fault.Is(f.Configure(t.Context(), finance, "CNY", ""), fault.Forbidden))
	require.NoError(t, f.Configure(t.Context(), authz.System(), "CNY", "Asia/Shanghai"))
	require.NoError(t, f.Configure(t.Context(), authz.System(), "", ""))
	settings, err := f.Settings(t.Context())
	require.NoError(t, err)
	require.Equal(t, "CNY Asia/Shanghai", settings.Currency+" "+settings.Zone.String())
	require.EqualValues(t, 1, f.count("audit_entries"))
}
