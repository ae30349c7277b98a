package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

const team = 1

func open(t *testing.T) *db.DB {
	database := dbtest.Open(t)
	tx := database.Read(t.Context())
	require.NoError(t, tx.Exec(`INSERT INTO teams (slug, name, created_at) VALUES ('a', 'A', now())`).Error)
	require.NoError(t, ledger.OpenAccounts(tx, team))
	return database
}

func fund(tx db.Tx, amount money.Amount) error {
	desk, err := ledger.Lock(tx, clock.System{}, team)
	if err == nil {
		_, err = desk.Fund(&ledger.Grant{TeamID: team, Amount: amount})
	}
	return err
}

func TestPromise1_TransfersSumToZeroAndEntriesNeverChange(t *testing.T) {
	tx := open(t).Read(t.Context())
	require.NoError(t, fund(tx, 5*money.Unit))
	require.NoError(t, fund(tx, 1))

	var totals struct{ Sum, Largest money.Amount }
	require.NoError(t, tx.Raw(`SELECT sum(balance)::bigint AS sum, max(balance) AS largest FROM accounts`).Scan(&totals).Error)
	require.Zero(t, totals.Sum)
	require.Equal(t, 5*money.Unit+1, totals.Largest)

	const entry = `INSERT INTO ledger_entries (kind, at, month, day, team_id, from_account, to_account, amount)
		VALUES ('grant', now(), now(), now(), 1, `
	for statement, refusal := range map[string]string{
		`UPDATE ledger_entries SET amount = 1`:                     "its rows never change",
		`DELETE FROM ledger_entries`:                               "its rows never change",
		`TRUNCATE ledger_entries`:                                  "its rows never change",
		entry + `1, 2, -1)`:                                        "is_a_transfer",
		entry + `2, 2, 1)`:                                         "is_a_transfer",
		entry + `NULL, 2, 1)`:                                      "not-null",
		`UPDATE accounts SET held = balance + 1 WHERE team_id = 1`: "never_overdrawn",
	} {
		require.ErrorContains(t, tx.Exec(statement).Error, refusal, statement)
	}
}

func TestVerifyFindsPlantedErrors(t *testing.T) {
	tx := open(t).Read(t.Context())
	require.NoError(t, fund(tx, money.Unit))
	problems, err := ledger.Verify(tx)
	require.NoError(t, err)
	require.Empty(t, problems)

	require.NoError(t, tx.Exec(`UPDATE accounts SET balance = balance + 1, held = 2, spent = 3 WHERE kind = 'budget'`).Error)
	require.NoError(t, tx.Exec(`INSERT INTO ledger_entries (kind, at, month, day, team_id, from_account, to_account, amount)
		VALUES ('grant', now(), '2026-03-01', '2026-03-02', 1, 1, 99, 500000)`).Error)
	problems, err = ledger.Verify(tx)
	require.NoError(t, err)
	require.ElementsMatch(t, []string{
		"The funding account shows balance -1.00, but its entries and holds make -1.50.",
		"The budget account of team a shows balance 1.000001, but its entries and holds make 1.00.",
		"The budget account of team a shows held 0.000002, but its entries and holds make 0.00.",
		"The budget account of team a shows spent 0.000003, but its entries and holds make 0.00.",
		"Entry 2 does not run between the accounts that its kind and teams call for.",
	}, problems)
}

func TestSettingsAreChecked(t *testing.T) {
	tx := open(t).Read(t.Context())
	before, after, err := ledger.Configure(tx, " eur ", "")
	require.NoError(t, err)
	require.Equal(t, []string{"USD", "EUR", "UTC"}, []string{before.Currency, after.Currency, after.Zone.String()})
	for _, bad := range [][2]string{{"dollars", ""}, {"ABC", ""}, {"XXX", ""}, {"", "Local"}, {"", "Mars/Olympus"}, {"", "+08:00"}, {"", "a\x00"}} {
		_, _, err := ledger.Configure(tx, bad[0], bad[1])
		require.True(t, fault.Is(err, fault.InvalidRequest), "%q: %v", bad, err)
	}
}

func TestSettingsAreFixedEvenByAGrantThatIsStillCommitting(t *testing.T) {
	database := open(t)
	configure := func(currency, zone string) error {
		return database.Tx(t.Context(), func(tx db.Tx) error {
			_, _, err := ledger.Configure(tx, currency, zone)
			return err
		})
	}
	racing := make(chan error, 1)
	require.NoError(t, database.Tx(t.Context(), func(tx db.Tx) error {
		err := fund(tx, money.Unit)
		go func() { racing <- configure("EUR", "") }()
		require.Eventually(t, func() (waiting bool) {
			return database.Pool.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)`).Scan(&waiting) == nil && waiting
		}, time.Minute, 5*time.Millisecond)
		return err
	}))
	require.EqualError(t, <-racing, "The currency is USD and cannot become EUR, because money has already moved.")
	require.True(t, fault.Is(configure("", "Asia/Tokyo"), fault.Conflict))
	require.NoError(t, configure("usd", "UTC"))
}

func TestEveryDayStartsWhereTheLastOneEnded(t *testing.T) {
	// The last three move their clocks at midnight.
	for _, name := range []string{"UTC", "Europe/Berlin", "Pacific/Kiritimati", "America/Santiago", "America/Havana", "Asia/Beirut"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		settings := ledger.Settings{Zone: zone}
		for day := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() == 2026; day = day.AddDate(0, 0, 1) {
			start := settings.Start(day)
			require.Equal(t, day, settings.Day(start), name)
			require.Equal(t, day.AddDate(0, 0, -1), settings.Day(start.Add(-time.Nanosecond)), name)
		}
	}
}
