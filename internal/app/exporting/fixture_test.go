package exporting_test

import (
	"encoding/csv"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	st "skillyard/internal/servertest"
)

const (
	buyer, seller = 1, 2
	formulaName   = `=SUM(A1), "bot" _x0041_ <&>`
	// What the fixture's February and March cost.
	february, march = "1.145002", "-0.010001"
)

// books is a server in New York, whose clocks change in March. With its history, February is closed and it is 10 March.
type books struct {
	*st.Server
	t       *testing.T
	clock   *clock.Manual
	finance *st.Client
}

func newBooks(t *testing.T, changes ...func(*st.Setup)) *books {
	b := &books{t: t, clock: clock.At(time.Date(2026, 2, 27, 17, 0, 0, 0, time.UTC))}
	b.Server = st.Start(t, append(changes, func(s *st.Setup) { s.Clock, s.BillingZone = b.clock, "America/New_York" })...)
	b.Post("/teams", st.Object{"slug": "buyer", "name": "客服 😀"}).Want(http.StatusCreated)
	b.Team("seller")
	b.Post("/teams/buyer/agents", st.Object{"name": formulaName}).Want(http.StatusCreated)
	b.Post("/teams/seller/agents", st.Object{"name": "助手"}).Want(http.StatusCreated)
	spec := st.HTTPSpec("words", st.Upstream(t, st.Echo), "")
	b.Publish("seller", strings.Replace(spec, "billing_metrics: {", "billing_metrics: {unit: per_page, max_units: 99, ", 1), "")
	b.exec(`INSERT INTO cost_centres VALUES (1, '2026-01-01', 'CC-1'), (1, '2026-02-28', '+CC-2'), (2, '2026-01-01', 'CC-9')`)
	b.Grant("buyer", "10")
	b.Grant("seller", "10")
	b.finance = b.Person("finance@example.com", "finance")
	return b
}

func (b *books) exec(sql string) {
	require.NoError(b.t, b.Running.App.DB.Read(b.t.Context()).Exec(sql).Error)
}

func (b *books) post(entries ...ledger.Entry) {
	require.NoError(b.t, b.Running.App.DB.Tx(b.t.Context(), func(tx db.Tx) error {
		desk, err := ledger.LockAll(tx, b.clock)
		for i := 0; i < len(entries) && err == nil; i++ {
			err = desk.Post(&entries[i])
		}
		return err
	}))
}

func charge(team, provider, units int64, amount money.Amount) ledger.Entry {
	parties := ledger.Parties{TeamID: team, AgentID: team, VersionID: 1, ProviderTeamID: provider}
	return ledger.Entry{Kind: ledger.KindCharge, Parties: parties, CallID: uuid.New(), Units: units, Amount: amount}
}

func refund(e ledger.Entry) ledger.Entry {
	e.Kind, e.About = ledger.KindRefund, ledger.Month{Year: 2026, Month: time.February}
	return e
}

func (b *books) withHistory() *books {
	early, late := charge(buyer, seller, 2, 20_000), charge(buyer, seller, 3, 30_001)
	adjustment := func(kind ledger.Kind, amount money.Amount) ledger.Entry {
		return ledger.Entry{Kind: kind, Parties: ledger.Parties{TeamID: buyer, UserID: 1}, Amount: amount, Memo: "@agreed"}
	}
	b.post(early, late)
	b.clock.Advance(24 * time.Hour)
	b.post(charge(buyer, seller, 1, 15_001), charge(seller, buyer, 50, money.Unit), refund(early),
		adjustment(ledger.KindDebit, 250_000), adjustment(ledger.KindCredit, 150_000))
	b.clock.Advance(48 * time.Hour)
	b.finance.Post("/billing/months/2026-02/close", nil).Want(http.StatusOK)
	b.clock.Set(time.Date(2026, 3, 8, 17, 0, 0, 0, time.UTC))
	b.post(charge(buyer, seller, 1, 20_000), refund(late))
	b.clock.Advance(48 * time.Hour)
	return b
}

func (b *books) export(query string) string {
	return b.finance.Get("/billing/export?" + query).Want(http.StatusOK).Body
}

type record = map[string]string

func records(t *testing.T, file string) (all []record) {
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(file, "\uFEFF"))).ReadAll()
	require.NoError(t, err)
	for _, row := range rows[1:] {
		r := record{}
		for i, name := range rows[0] {
			r[name] = row[i]
		}
		all = append(all, r)
	}
	return all
}

func amount(t *testing.T, text string) money.Amount {
	a, err := money.Parse(text)
	require.NoError(t, err, text)
	return a
}

func sum(t *testing.T, all []record, column string) (total money.Amount) {
	for _, r := range all {
		total += amount(t, r[column])
	}
	return total
}
