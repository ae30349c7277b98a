package sheet

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"skillyard/internal/fault"
)

func isHeader(row Row) bool { return row.At(0).Text == "name" && len(row.Cells) > 1 }

// read gives a cell's amount, or why it has none, in a file that also has the other cells.
func read(cell Cell, others ...string) string {
	amounts := Amounts{Currency: "CNY"}
	for _, other := range append(others, cell.Text) {
		amounts.Learn(Cell{Text: other})
	}
	amount, err := amounts.Read(cell)
	if err != nil {
		return err.Error()
	}
	return amount.String()
}

func TestAmounts(t *testing.T) {
	for text, want := range map[string]string{
		"1234.5": "1234.50", "1234,5": "1234.50", "1,234.50": "1234.50", "1.234,50": "1234.50", "1\u00a0234,50": "1234.50", "1'234.50": "1234.50",
		"1,234,567": "1234567.00", "12,34,567.00": "1234567.00", "0,125": "0.125", "¥5": "5.00", "５元": "5.00", "cny 5": "5.00",
	} {
		require.Equal(t, want, read(Cell{Text: text}), text)
	}
	for text, cause := range map[string]string{
		"1,234": "ambiguous", "1.234": "ambiguous", "-5": "below zero", "(5.00)": "below zero", "5k": "not an amount in CNY", "1.25E+03": "scientific", "$5": "is in $",
		"5%": "not an amount", "1,2,3": "not an amount", "n/a": "not an amount", "0.0000001": "decimals",
	} {
		require.Contains(t, read(Cell{Text: text}), cause, text)
	}
}

func TestAFilesOtherAmountsSettleAnAmbiguousOne(t *testing.T) {
	cell := Cell{Text: "1,234"}
	require.Equal(t, "1234.00", read(cell, "0.50"))
	require.Equal(t, "1.234", read(cell, "0,50"))
	require.Contains(t, read(cell, "0.50", "0,50"), "ambiguous")
}

func TestDays(t *testing.T) {
	for _, text := range []string{"2026-03-15", "2026/3/15", "15.03.2026", "15/3/2026", "3/15/2026", "2026年3月15日", "15 March 2026", "2026-03-15 00:00:00"} {
		day, err := Cell{Text: text}.Day()
		require.NoError(t, err, text)
		require.Equal(t, "2026-03-15", day.Format(time.DateOnly), text)
	}
	for text, cause := range map[string]string{"3/4/2026": "ambiguous", "2026-02-30": "not a date", "soon": "not a date"} {
		_, err := Cell{Text: text}.Day()
		require.ErrorContains(t, err, cause, text)
	}
}

func TestUnicodeTextFromExcel(t *testing.T) {
	file, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte("name\tsum\r\n\r\n客服\t5\r\n"))
	require.NoError(t, err)
	rows, err := Read(file, isHeader)
	require.NoError(t, err)
	require.Equal(t, Row{3, []Cell{{Text: "客服"}, {Text: "5"}}}, rows[1])

	_, err = Read(make([]byte, MaxBytes+1), isHeader)
	require.Equal(t, fault.TooBig("The file", MaxBytes).Code, fault.From(err).Code)
}

func TestAWorkbookGivesTheStoredNumberNotTheOneShown(t *testing.T) {
	book := excelize.NewFile()
	rowsOf := func() ([]Row, error) {
		file, err := book.WriteToBuffer()
		require.NoError(t, err)
		return Read(file.Bytes(), isHeader)
	}
	whole, err := book.NewStyle(&excelize.Style{NumFmt: 3})
	require.NoError(t, err)
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]any{"name", "sum"}))
	require.NoError(t, book.SetSheetRow("Sheet1", "A2", &[]any{0.30000000000000004, 1234.567}))
	require.NoError(t, book.SetCellStyle("Sheet1", "B2", "B2", whole))
	rows, err := rowsOf()
	require.NoError(t, err)
	require.Equal(t, "1,235", rows[1].At(1).Text)
	require.Equal(t, []string{"0.30", "1234.567"}, []string{read(rows[1].At(0)), read(rows[1].At(1))})

	second, err := book.NewSheet("Copy")
	require.NoError(t, err)
	require.NoError(t, book.CopySheet(0, second))
	_, err = rowsOf()
	require.ErrorContains(t, err, `"Sheet1" and "Copy" both have a table`)
}
