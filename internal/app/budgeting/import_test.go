package budgeting_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/fault"
	"skillyard/internal/money"
)

const cleanFile = `team,grant,memo,allowance,expires,credit limit,cost centre,from
buyer,1250.50,"Q2, part one",100,yes,,CC-1,2026-03-15
seller,2000,,,,30,0042,
`

func (f *fixture) preview(file string) budgeting.Import {
	f.t.Helper()
	preview, err := f.Preview(f.t.Context(), finance, "budgets.csv", []byte(file))
	require.NoError(f.t, err)
	return preview
}

func (f *fixture) apply(preview budgeting.Import) error {
	_, err := f.Apply(f.t.Context(), finance, preview.ID)
	return err
}

func workbook(t *testing.T, rows ...[]any) string {
	book := excelize.NewFile()
	for i, row := range rows {
		place, err := excelize.CoordinatesToCellName(2, i+2)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow("Sheet1", place, &row))
	}
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.String()
}

func TestFilesAsPeopleSaveThemGiveTheSamePlan(t *testing.T) {
	f := newFixture(t)
	plan := func(file string) []budgeting.PlanRow {
		rows := f.preview(file).Rows
		for i := range rows {
			rows[i].Row = 0
		}
		return rows
	}
	want := []budgeting.PlanRow{
		{
			TeamID: buyer, Slug: "buyer", Name: "客服", Grant: 125050 * money.Cent, Memo: "Q2, part one",
			After: budgeting.Terms{Allowance: 100 * money.Unit, Expires: true}, TopUp: 100 * money.Unit, Centre: "CC-1", From: "2026-03-15",
		},
		{TeamID: seller, Slug: "seller", Name: "Big Seller", Grant: 2000 * money.Unit, After: budgeting.Terms{CreditLimit: 30 * money.Unit}, Centre: "0042", From: "2026-03-01"},
	}
	for name, file := range map[string]string{
		"clean": cleanFile,
		"German Excel": "\uFEFFBudgets 2026;;;\r\n\r\nTEAM;Grant (USD);Memo;Allowance;Expires;Credit_Limit;Cost Center;From\r\n" +
			"客服;1.250,50;Q2, part one;100,00;Yes;;CC-1;15.03.2026\r\n;;;;;;;\r\n big seller ;2.000;;;;30;0042;\r\nTotal;3.250,50\r\n",
		"tabs and signs": "cost centre\tteam\tgrant\tmemo\tallowance\texpires\tcredit limit\tfrom\n" +
			"CC-1\tBUYER\t$1,250.50\tQ2, part one\t100 USD\tTRUE\t\t3/15/2026\n0042\tseller\t2,000\t\t\t\t30\n",
		"workbook": workbook(t, []any{"Budgets 2026"}, nil, []any{"Team", "Grant", "Memo", "Allowance", "Expires", "Credit limit", "Cost centre", "From"},
			[]any{"buyer", 1250.5, "Q2, part one", 100, true, nil, "CC-1", time.Date(2026, 3, 15, 0, 0, 0, 0, time.UTC)},
			[]any{"seller", "2000", nil, nil, nil, 30, "0042"}),
	} {
		require.Equal(t, want, plan(file), name)
	}
	require.Empty(t, f.audited(), "a preview changes nothing")

	template, err := f.Template(t.Context(), finance)
	require.NoError(t, err)
	blank := f.preview(string(template))
	require.Len(t, blank.Rows, 2)
	require.False(t, blank.Rows[0].Changes())
	require.NoError(t, f.apply(blank))
}

func TestAWrongFileIsRefusedWithItsRow(t *testing.T) {
	f := newFixture(t)
	for file, cause := range map[string]string{
		"Title\n\nteam;grant\nseller;5\nbuyer;1,250":          `Row 5: The grant "1,250" is ambiguous`,
		"team,grant\nbuyer,1,250.50":                          "Row 2: It has more cells than the header",
		"team,grant\nbuyer,-5":                                "Row 2: The grant \"-5\" is below zero",
		"team,grant\nbuyer,€5":                                "is in €, but the currency here is USD",
		"team,grant (EUR)\nbuyer,5":                           "Row 1: the grant is in EUR",
		"team,grant,currency\nbuyer,5,EUR":                    "Row 2: It is in EUR",
		"team,grant\nbuyer,1\n客服,2":                           "Row 3: 客服 is already in row 2",
		"team,grant\nnobody,1\n,2":                            `Row 2: There is no team "nobody". In all, 2 rows are wrong.`,
		"team,grant,budget\nbuyer,1,2":                        "both give the grant",
		"team,allowance,expires\nbuyer,1,maybe":               "Row 2: Under expires",
		"team,cost centre,from\nbuyer,A,04/05/2026":           "Row 2: The date \"04/05/2026\" is ambiguous",
		"team,grant,from\nbuyer,1,2026-05-01":                 "Row 2: It has a date but no cost centre",
		"team,grant\n":                                        "no rows below its header",
		"buyer,5\n":                                           "no header row",
		"team,grant\n" + strings.Repeat("buyer,1\n", 1001):    "more than 1000 rows",
		"team,grant,memo\nbuyer,1,\"open\nseller,2,shut\n":    "Row 2 has a stray or unclosed quotation mark",
		"team,grant,memo\nbuyer,1,\xe9t\xe9":                  "Save it as CSV UTF-8",
		workbook(t, []any{"team", "grant"}, []any{"x"})[:900]: "not a whole .xlsx workbook",
	} {
		_, err := f.Preview(t.Context(), finance, "", []byte(file))
		requireFault(t, err, fault.InvalidRequest, cause)
	}
}

func TestAnImportIsAppliedWholeAndOnce(t *testing.T) {
	f := newFixture(t)
	stale := f.preview(cleanFile)
	require.NoError(t, f.SetTerms(t.Context(), finance, "seller", budgeting.TermsForm{CreditLimit: new("1")}))
	requireFault(t, f.apply(stale), fault.Conflict, "Nothing was applied. Row 3: Big Seller has been changed since the preview")
	require.Zero(t, f.budget("buyer", "").Amount)
	require.Empty(t, f.spans())

	preview := f.preview(cleanFile)
	require.Nil(t, preview.RepeatsAt)
	require.NoError(t, f.apply(preview))
	requireFault(t, f.apply(preview), fault.Conflict, "already applied")
	require.Equal(t, "3350.50", preview.Added().String())
	require.Equal(t, "1350.50", f.budget("buyer", "").Amount.String())
	require.Equal(t, "2030.00", f.budget("seller", "").Amount.String())
	require.Equal(t, []string{"1 CC-1 2026-03-15 infinity", "2 0042 2026-03-01 infinity"}, f.spans())
	require.Contains(t, f.audited(), "billing.import")

	f.clock.Set(time.Date(2026, 3, 31, 23, 0, 0, 0, time.UTC))
	again := f.preview(cleanFile)
	require.NotNil(t, again.RepeatsAt)
	f.clock.Advance(time.Hour)
	requireFault(t, f.apply(again), fault.Conflict, "2026-03, which is over")
	f.clock.Advance(24 * time.Hour)
	requireFault(t, f.apply(again), fault.NotFound, "A preview lasts a day")
}
