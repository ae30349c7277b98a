package pdf

import (
	"fmt"
	"strings"
	"time"

	"skillyard/internal/export"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// Warnings say why a period's figures may still change.
var Warnings = map[ledger.Status]string{
	ledger.Provisional: "Provisional: the month is still open, and these figures will change.",
	ledger.Draft:       "Provisional draft: the month is over, and takes corrections until it is closed.",
}

// Dates writes a span of days in words.
func Dates(from, to time.Time) string {
	return from.Format("2 January 2006") + " to " + to.Format("2 January 2006")
}

// Statement adds a team's statement, from a new page.
func (d *Document) Statement(s ledger.Statement, issuer string, now time.Time) {
	dated := [2]string{"As of", now.Format("2 January 2006, 15:04")}
	if s.Status == ledger.Closed {
		dated = [2]string{"Closed", s.ClosedAt.In(now.Location()).Format("2 January 2006") + " by " + s.ClosedBy}
	}
	d.Begin(Head{
		Issuer: issuer, Title: "Statement for " + s.Month.Name(), Warning: Warnings[s.Status],
		Facts: [][2]string{
			{"Team", s.TeamName + " (" + s.Team + ")"}, {"Cost centre", s.CostCentre}, {"Number", s.Reference()},
			{"Period", Dates(s.Month.First(), s.Month.Last()) + ", " + now.Location().String()}, dated,
		},
		Footer: strings.TrimSpace(fmt.Sprint(s.Team, " · ", s.Month.Name(), " · ", s.Status, " ", s.Reference())),
	})
	decimals := money.Decimals(s.Currency)
	item := export.Column{Label: "Item", Width: 66}
	amount := export.Column{Label: "Amount in " + s.Currency, Kind: export.Money, Width: 20}
	balance := [][]any{{"Opening balance", s.Opening.Rounded}, {"Funds", s.Funds.Total.Rounded}, {"Costs", -s.Costs.Total.Rounded}}
	if s.Rounding != 0 {
		balance = append(balance, []any{"Rounding", s.Rounding})
	}
	d.Table("Balance", []export.Column{item, amount}, decimals, balance, []any{"Closing balance", s.Closing.Rounded})

	item.Width = 52
	for _, name := range []string{"Funds", "Costs", "Earnings"} {
		section := s.Section(strings.ToLower(name))
		var rows [][]any
		calls := export.Column{Kind: export.Count, Width: 14}
		for _, line := range section.Lines {
			row := []any{line.Label(), nil, line.Rounded}
			if line.Calls != 0 {
				calls.Label, row[1] = "Calls", line.Calls
			}
			rows = append(rows, row)
		}
		if len(rows) > 0 {
			d.Table(name, []export.Column{item, calls, amount}, decimals, rows, []any{"Total " + strings.ToLower(name), nil, section.Total.Rounded})
		}
	}
	d.Note(fmt.Sprintf("Exact costs: %s. Exact earnings: %s. Exact closing balance: %s.",
		Figure(s.Costs.Total.Exact, decimals), Figure(s.Earnings.Total.Exact, decimals), Figure(s.Closing.Exact, decimals)))
	d.paragraph("Balances and totals are rounded once, a half away from zero, and lines share their total by largest remainder. "+
		"Earnings are what other teams paid for this team's skills; they are no part of its balance.", noteStyle)
}
