package billing

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"time"

	"skillyard/internal/query"
)

// Excel reads UTF-8 only after a byte order mark, and a plain parser takes the mark for part of the
// first column's name. So the first column is one that no script needs.
var csvHeader = []string{
	"\uFEFFmonth", "date", "team", "agent", "skill", "version", "provider_team", "calls", "units", "amount", "currency",
	"team_name", "caller_id",
}

func writeCSV(w io.Writer, period Period, each func(func(query.ChargeRow) error) error) error {
	out := csv.NewWriter(w)
	out.UseCRLF = true
	if err := out.Write(csvHeader); err != nil {
		return err
	}
	month := period.Month.String()
	err := each(func(r query.ChargeRow) error {
		return out.Write([]string{
			month, r.Day.Format(time.DateOnly), asText(r.Team), asText(r.Caller), asText(r.Skill), asText(r.Version), asText(r.ProviderTeam),
			strconv.FormatInt(r.Calls, 10), strconv.FormatInt(r.Units, 10), r.Amount.String(), period.Currency,
			asText(r.TeamName), r.CallerID,
		})
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

var formulaStart = regexp.MustCompile(`^\s*[=+\-@＝＋－＠]`)

// asText puts an apostrophe before a name that a spreadsheet would take for a formula.
func asText(name string) string {
	if formulaStart.MatchString(name) {
		return "'" + name
	}
	return name
}
