package exporting

import (
	"cmp"
	"io"
	"slices"
	"time"

	"skillyard/internal/export"
	"skillyard/internal/export/focus"
	"skillyard/internal/export/journal"
	"skillyard/internal/export/pdf"
	"skillyard/internal/export/workbook"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/query"
)

// Format is a kind of file.
type Format struct {
	Name, Label, ContentType string

	noun, extension string
	write           func(io.Writer, sheet) error
}

const csvType = "text/csv; charset=utf-8"

// Formats lists them as a form offers them.
var Formats = []Format{
	{"csv", "CSV", csvType, "charges", ".csv", writeCSV},
	{"xlsx", "Excel workbook", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "charges", ".xlsx", writeWorkbook},
	{"pdf", "PDF", "application/pdf", "charges", ".pdf", writePDF},
	{"focus", "FOCUS", csvType, "focus", ".csv", writeFOCUS},
	{"journal", "Journal", csvType, "journal", ".csv", writeJournal},
}

// sheet is all that a format needs to write one file.
type sheet struct {
	plan
	export.Source
	now time.Time
	// status is that of the last month that the file covers.
	status ledger.Status
}

func writeCSV(w io.Writer, s sheet) error {
	return export.CSV(w, s.Charges(cmp.Or(s.group, export.Detail)))
}

func writeFOCUS(w io.Writer, s sheet) error {
	return export.PlainCSV(w, focus.Table(s.Source, cmp.Or(s.group, export.Detail)))
}

func writeJournal(w io.Writer, s sheet) error {
	accounts, err := readAccounts(s.Tx)
	if err != nil {
		return err
	}
	return export.CSV(w, journal.Table(s.Source, cmp.Or(s.group, export.ByTeam), accounts, s.readsAllTeams))
}

func writeWorkbook(w io.Writer, s sheet) error {
	summary, detail := cmp.Or(s.group, export.ByTeam), export.Detail
	if s.group == export.Detail || s.group == export.ByCall {
		summary, detail = export.ByTeam, s.group
	}
	lines := []string{
		chargesTitle(summary), s.teams(), pdf.Dates(s.From, s.To) + ", " + s.Zone.String(),
		cmp.Or(pdf.Warnings[s.status], "Closed: these figures are final."),
	}
	sheets := []workbook.Sheet{{Name: "Summary", Lines: lines, Table: s.Charges(summary, "period", "month")}, {Name: "Detail", Table: s.Charges(detail)}}
	for i, group := range []export.Group{summary, detail} {
		var err error
		if sheets[i].Rows, err = s.rowsWithin(group, workbook.MaxRows-2*len(sheets[i].Lines), "An Excel sheet"); err != nil {
			return err
		}
	}
	return workbook.Write(w, sheets...)
}

func writePDF(w io.Writer, s sheet) error {
	issuer := cmp.Or(s.Organisation, "Skillyard")
	// A month that has not begun has no statement.
	if s.isStatement() && !s.Month(s.now).Before(monthOf(s.From)) {
		statements, err := query.Statements(s.Tx, monthOf(s.From), s.Month(s.now), s.team.ID)
		if err != nil {
			return err
		}
		statements = slices.DeleteFunc(statements, func(one ledger.Statement) bool {
			return !s.scope.All && !slices.Contains(s.scope.TeamIDs, one.TeamID)
		})
		// A month before there were teams has no statements. Its report says that nothing was charged.
		if len(statements) > 0 {
			document := pdf.New("Statement for "+monthOf(s.From).Name(), s.now, false)
			for _, statement := range statements {
				document.Statement(statement, issuer, s.now)
			}
			return document.Write(w)
		}
	}
	group := cmp.Or(s.group, export.ByTeam)
	if s.team.ID != 0 {
		group = cmp.Or(s.group, export.BySkill)
	}
	if _, err := s.rowsWithin(group, pdf.MaxRows, "A PDF"); err != nil {
		return err
	}
	unprinted := []string{"period", "month", "currency", "caller_id", "time", "call_id", "memo"}
	wide := group == export.Detail || group == export.ByCall
	if wide {
		unprinted = append(unprinted, "team_name", "units", "provider_team", "refunded_calls")
	}
	title, dates := chargesTitle(group), pdf.Dates(s.From, s.To)
	document := pdf.New(title, s.now, wide)
	document.Begin(pdf.Head{Issuer: issuer, Title: title, Warning: pdf.Warnings[s.status], Footer: title + " · " + dates, Facts: [][2]string{
		{"For", s.teams()}, {"Period", dates + ", " + s.Zone.String()}, {"As of", s.now.Format("2 January 2006, 15:04")},
	}})
	if err := document.Report("Amounts in "+s.Currency, s.Charges(group, unprinted...)); err != nil {
		return err
	}
	document.Note("Amounts are exact, and net of refunds and adjustments.")
	return document.Write(w)
}

func (s sheet) rowsWithin(group export.Group, limit int, what string) (int, error) {
	rows, err := s.Rows(group)
	if err == nil && rows > int64(limit) {
		err = fault.New(fault.TooLarge, "%s holds %d rows, and this export has %d. Choose fewer days, one team, a wider group, or CSV, which has no limit.",
			what, limit, rows).At("format")
	}
	return int(rows), err
}

func (s sheet) teams() string {
	switch {
	case s.team.ID != 0:
		return s.team.Name + " (" + s.team.Slug + ")"
	case s.scope.All:
		return "All teams"
	}
	return "Your teams"
}

func chargesTitle(group export.Group) string {
	if group == export.Detail {
		return "Charges in detail"
	}
	return "Charges by " + group.Words()
}

// PrintsChinese reports whether this server has the font that a PDF needs for Chinese.
func PrintsChinese() bool { return pdf.ChineseFont() != "" }
