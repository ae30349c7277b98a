package budgeting

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/sheet"
	"skillyard/internal/text"
)

// The columns of an import.
const (
	teamColumn      = "team"
	grantColumn     = "grant"
	memoColumn      = "memo"
	allowanceColumn = "allowance"
	expiresColumn   = "expires"
	creditColumn    = "credit limit"
	centreColumn    = "cost centre"
	fromColumn      = "from"
	currencyColumn  = "currency"
)

var amountColumns = []string{grantColumn, allowanceColumn, creditColumn}

// headings are what each column may be called, in lower case with only the letters.
var headings = map[string]string{
	teamColumn:      "team slug teamslug 团队",
	grantColumn:     "grant oneoffgrant budget amount 预算",
	memoColumn:      "memo note notes 备注",
	allowanceColumn: "allowance monthlyallowance monthlybudget 月度预算",
	expiresColumn:   "expires allowanceexpires",
	creditColumn:    "creditlimit credit",
	centreColumn:    "costcentre costcenter 成本中心",
	fromColumn:      "from costcentrefrom costcenterfrom effectivefrom validfrom",
	currencyColumn:  "currency 币种",
}

// asides are a currency in brackets, and whatever is not a letter.
var asides = regexp.MustCompile(`\(\s*(\pL{3}|\pL*\p{Sc})\s*\)|\PL`)

func columnOf(heading string) string {
	key := strings.ToLower(asides.ReplaceAllString(heading, ""))
	for column, names := range headings {
		if slices.Contains(strings.Fields(names), key) {
			return column
		}
	}
	return ""
}

func isHeader(row sheet.Row) bool {
	has := func(columns ...string) bool {
		return slices.ContainsFunc(row.Cells, func(c sheet.Cell) bool { return slices.Contains(columns, columnOf(c.Text)) })
	}
	return has(teamColumn) && has(grantColumn, allowanceColumn, expiresColumn, creditColumn, centreColumn)
}

// table is a file's rows, with the place of each column that it has.
type table struct {
	header  sheet.Row
	rows    []sheet.Row
	places  map[string]int
	ignored []string
	amounts sheet.Amounts
}

func readTable(data []byte, currency string) (*table, error) {
	rows, err := sheet.Read(data, isHeader)
	if errors.Is(err, sheet.ErrNoHeader) {
		return nil, fault.Field("file", "The file has no header row. It needs a column named team, and one named grant, allowance, credit limit or cost centre.")
	}
	if err != nil {
		return nil, err
	}
	t := &table{header: rows[0], rows: rows[1:], places: map[string]int{}, amounts: sheet.Amounts{Currency: currency}}
	for i, heading := range t.header.Cells {
		column := columnOf(heading.Text)
		if first, twice := t.places[column]; twice {
			return nil, fault.Field("file", "Row %d: the columns %.40q and %.40q both give the %s. Keep one.", t.header.Number, t.header.At(first).Text, heading.Text, column)
		}
		if column != "" {
			t.places[column] = i
		} else if heading.Text != "" {
			t.ignored = append(t.ignored, "the column “"+text.Clip(heading.Text, 40)+"”")
		}
	}
	for _, column := range amountColumns {
		_, aside, _ := strings.Cut(t.cell(t.header, column).Text, "(")
		if err := t.amounts.CheckSignsIn(strings.ToUpper(aside)); err != nil {
			return nil, fault.Field("file", "Row %d: the %s %v.", t.header.Number, column, err)
		}
		for _, row := range t.rows {
			t.amounts.Learn(t.cell(row, column))
		}
	}
	return t, nil
}

func (t *table) cell(row sheet.Row, column string) sheet.Cell {
	if place, has := t.places[column]; has {
		return row.At(place)
	}
	return sheet.Cell{}
}

var splitAmount = regexp.MustCompile(`\d,\d+(\.\d+)?$`)

// overflows reports whether a row has more cells than the header, as it does when a comma splits an amount.
func (t *table) overflows(row sheet.Row) bool {
	for i, cell := range row.Cells {
		if cell.Text != "" && i >= len(t.header.Cells) {
			return true
		}
	}
	return len(row.Cells) > len(t.header.Cells) && slices.ContainsFunc(amountColumns, func(column string) bool {
		place, has := t.places[column]
		return has && splitAmount.MatchString(row.At(place).Text+","+row.At(place+1).Text)
	})
}
