package exporting_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"skillyard/internal/app/exporting"
	"skillyard/internal/export"
	"skillyard/internal/money"
	st "skillyard/internal/servertest"
)

func TestFormats(t *testing.T) {
	b := newBooks(t).withHistory()
	for name, check := range map[string]func(*testing.T, *books){
		"every format and group gives one total": sameTotals, "csv": checkCSV, "workbook": checkWorkbook, "pdf": checkPDF,
		"focus": checkFOCUS, "journal": checkJournal, "who and what": checkRequests,
	} {
		t.Run(name, func(t *testing.T) { check(t, b) })
	}
}

func sameTotals(t *testing.T, b *books) {
	require.Equal(t, amount(t, february)+amount(t, march), amount(t, b.Balance("buyer", "spent"))+amount(t, b.Balance("seller", "spent")))
	for span, want := range map[string]string{"month=2026-02": february, "from=2026-02-28&to=2026-03-08&team=buyer": "0.085", "month=2025-01": "0.00"} {
		for _, format := range exporting.Formats {
			for _, group := range append([]export.Group{""}, export.Groups...) {
				query := fmt.Sprintf("%s&format=%s&group=%s", span, format.Name, group)
				require.Equal(t, want, totalOf(t, format.Name, b.export(query)).String(), query)
			}
		}
	}
}

var printedTotal = regexp.MustCompile(`Exact costs: (\S+)\. |\|Total\|(?:[-\d,]+\|)+(-?[\d.]+)\|`)

func totalOf(t *testing.T, format, file string) (total money.Amount) {
	switch format {
	case "csv":
		return sum(t, records(t, file), "amount")
	case "focus":
		return sum(t, records(t, file), "BilledCost")
	case "journal":
		for _, line := range records(t, file) {
			if line["account"] == "skill-costs" {
				total += amount(t, line["debit"]) - amount(t, line["credit"])
			}
		}
	case "pdf":
		found := printedTotal.FindAllStringSubmatch(st.PDFText(t, file), -1)
		require.NotEmpty(t, found)
		for _, match := range found {
			total += amount(t, match[1]+match[2])
		}
	case "xlsx":
		total = sheetTotal(t, file, "Summary", 5)
		require.Equal(t, total, sheetTotal(t, file, "Detail", 0))
	}
	return total
}

// sheetTotal adds up a sheet's amounts, and checks that its last row holds the same.
func sheetTotal(t *testing.T, file, sheet string, heading int) (total money.Amount) {
	book, err := excelize.OpenReader(strings.NewReader(file))
	require.NoError(t, err)
	rows, err := book.GetRows(sheet, excelize.Options{RawCellValue: true})
	require.NoError(t, err)
	for column, label := range rows[heading] {
		if label == "Amount" {
			for _, row := range rows[heading+1 : len(rows)-1] {
				total += amount(t, row[column])
			}
			require.Equal(t, total.String(), rows[len(rows)-1][column])
		}
	}
	return total
}

func checkCSV(t *testing.T, b *books) {
	const bot = `buyer,"'=SUM(A1), ""bot"" _x0041_ <&>",words,1.0.0,seller`
	require.Equal(t, []string{
		"\uFEFFmonth,date,team,agent,skill,version,provider_team,calls,units,amount,currency,team_name,caller_id,cost_centre,kind,corrects_month,refunded_calls",
		"2026-03,2026-03-08," + bot + ",1,1,0.02,USD,客服 😀,agent:1,'+CC-2,charge,,0",
		"2026-03,2026-03-08," + bot + ",0,0,-0.030001,USD,客服 😀,agent:1,'+CC-2,refund,2026-02,1", "",
	}, strings.Split(b.export(""), "\r\n"))
	require.Equal(t, "\uFEFFperiod,cost_centre,calls,refunded_calls,amount,currency\r\n2026-02-01 to 2026-02-28,'+CC-2,1,1,0.095001,USD\r\n",
		regexp.MustCompile(`.*,CC-1,2,0,0.050001,USD\r\n`).ReplaceAllString(b.export("month=2026-02&team=buyer&group=Cost+Center"), ""))
	calls := records(t, b.export("month=2026-02&group=call"))
	require.Len(t, calls, 7)
	require.Equal(t, "2026-02-27T12:00:00-05:00", calls[0]["time"])
	require.Equal(t, calls[0]["call_id"], calls[4]["call_id"], "a refund names its call")
	require.Equal(t, []string{"credit", "", "'@agreed"}, []string{calls[6]["kind"], calls[6]["agent"], calls[6]["memo"]})
}

func checkWorkbook(t *testing.T, b *books) {
	book, err := excelize.OpenReader(strings.NewReader(b.export("format=xlsx")))
	require.NoError(t, err)
	for cell, want := range map[string]string{"B2": "46089", "D2": formulaName, "J3": "-0.030001", "L2": "客服 😀", "J4": march} {
		got, err := book.GetCellValue("Detail", cell, excelize.Options{RawCellValue: true})
		require.NoError(t, err)
		require.Equal(t, want, got, cell)
	}
	for cell, want := range map[string]excelize.CellType{"B2": excelize.CellTypeUnset, "J2": excelize.CellTypeUnset, "D2": excelize.CellTypeInlineString} {
		got, err := book.GetCellType("Detail", cell)
		require.NoError(t, err)
		require.Equal(t, want, got, cell)
	}
	date, err := book.GetCellValue("Detail", "B2")
	require.NoError(t, err)
	require.Equal(t, "2026-03-08", date)
	calculated, err := book.CalcCellValue("Detail", "J4")
	require.NoError(t, err)
	require.Equal(t, march, calculated)
}

func checkPDF(t *testing.T, b *books) {
	file := b.export("format=pdf&month=2026-02")
	closed := st.PDFText(t, file)
	for _, words := range []string{"S-000001", "S-000002", "客服| □ (buyer)", "Refunds: words|1|-0.02|", "Total costs|0.15|", "Closing balance|9.85|"} {
		require.Contains(t, closed, words)
	}
	require.NotContains(t, closed, "Provisional")
	require.Equal(t, 3, strings.Count(file, "/FontFile2"), "the font for Chinese is embedded too")
	require.Less(t, len(file), 200<<10, "only a subset of it")
	require.Contains(t, st.PDFText(t, b.export("format=pdf")), "Provisional")
	require.Contains(t, st.PDFText(t, b.export("format=pdf&group=day")), "Provisional")
	require.NotContains(t, st.PDFText(t, b.export("format=pdf&month=2026-04")), "Closing balance")
	require.Contains(t, st.PDFText(t, b.export("format=pdf&group=detail")), "|2026-03-08|buyer|", "a date stays on one line")
}

func checkJournal(t *testing.T, b *books) {
	for _, group := range export.Groups {
		lines := records(t, b.export("format=journal&month=2026-02&team=buyer&group="+string(group)))
		var rounded money.Amount
		for i := 0; i < len(lines); i += 2 {
			debit, credit := lines[i], lines[i+1]
			require.Equal(t, []string{debit["entry"], debit["debit"], debit["debit_rounded"]}, []string{credit["entry"], credit["credit"], credit["credit_rounded"]})
			require.Positive(t, amount(t, debit["debit"]))
			if debit["account"] == "skill-costs" {
				rounded += amount(t, debit["debit_rounded"])
			} else {
				rounded -= amount(t, credit["credit_rounded"])
			}
		}
		require.Equal(t, sum(t, lines, "debit"), sum(t, lines, "credit"))
		require.Equal(t, "0.15", rounded.String(), "as on the statement")
	}
}

func checkRequests(t *testing.T, b *books) {
	member := b.Member("buyer", "member")
	for _, format := range exporting.Formats {
		own := member.Get("/billing/export?month=2026-02&format=" + format.Name).Want(http.StatusOK).Body
		require.Equal(t, "0.145002", totalOf(t, format.Name, own).String(), format.Name)
		require.NotContains(t, own, "CC-9", "another team's cost centre")
	}
	member.Get("/billing/export?team=seller").WantError(http.StatusForbidden, "FORBIDDEN")
	member.Get("/billing/export?team=nobody").WantError(http.StatusNotFound, "NOT_FOUND")
	for query, words := range map[string]string{
		"month=2026-13": "2026-12", "format=doc": "xlsx", "group=week": "cost_centre", "from=2026-02-01": "last day", "to=2026-02-01": "first day",
		"from=2026-02-02&to=2026-02-01": "before", "month=2026-02&from=2026-02-01&to=2026-02-02": "not both",
	} {
		require.Contains(t, member.Get("/billing/export?"+query).WantError(http.StatusBadRequest, "INVALID_REQUEST").At("error_message"), words)
	}
	reply := member.Get("/billing/export?team=buyer&from=2026-02-02&to=2026-02-03&group=cost_centre&format=XLSX")
	const name = "skillyard-charges-2026-02-02-to-2026-02-03-buyer-by-cost-centre.xlsx"
	require.Contains(t, reply.Header.Get("Content-Disposition"), name)
	require.Equal(t, name, b.Get("/audit?limit=1").At("items.0.target"))
}

func TestFinanceSetsTheJournalsAccounts(t *testing.T) {
	b := newBooks(t).withHistory()
	b.finance.Do(http.MethodPut, "/billing/journal-accounts", st.Object{"expense": " ", "revenue": "2", "adjustments": ""}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	b.finance.Do(http.MethodPut, "/billing/journal-accounts", st.Object{"expense": " 6420", "revenue": "4810", "adjustments": "6490"}).Want(http.StatusOK)
	require.Equal(t, "journal.set_accounts", b.Get("/audit?limit=1").At("items.0.action"))
	net := map[string]money.Amount{}
	for _, line := range records(t, b.export("format=journal&month=2026-02&team=buyer")) {
		net[line["account"]+" "+line["cost_centre"]] += amount(t, line["debit"]) - amount(t, line["credit"])
	}
	require.Equal(t, map[string]money.Amount{"6420 CC-1": 50_001, "6420 '+CC-2": 95_001, "4810 CC-9": -45_002, "6490 ": -100_000}, net)
}
