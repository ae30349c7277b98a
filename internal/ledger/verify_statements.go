package ledger

import (
	"fmt"
	"slices"

	"skillyard/internal/db"
)

// A team that was made in a month's last day or so is let off, which spares reading the billing zone.
const missingStatements = `
	SELECT 'Team ' || t.slug || ' has no statement for ' || to_char(m.month, 'YYYY-MM') || ', which is closed.'
	FROM (SELECT DISTINCT month FROM statements) m JOIN teams t ON t.created_at < m.month + interval '1 month -2 days'
	WHERE NOT EXISTS (SELECT FROM statements s WHERE s.team_id = t.id AND s.month = m.month) ORDER BY 1`

// verifyStatements checks all of a statement but its lines' exact amounts: its number, that it opens
// where the team's last one closed, and that its totals and rounding follow from those.
func verifyStatements(tx db.Tx) (problems []string, err error) {
	settings, err := ReadSettings(tx)
	if err != nil {
		return nil, err
	}
	var number int64
	last := map[int64]Statement{}
	for len(problems) < maxProblems {
		var rows []statementRow
		err := tx.Table("statements").Where("number > ?", number).Order("number").Limit(statementsPerInsert).Find(&rows).Error
		if err != nil || len(rows) == 0 {
			return problems, err
		}
		for _, row := range rows {
			s := Statement{Number: row.Number, Month: monthOf(row.Month), Figures: figuresOf(row.Figures)}
			before, has := last[row.TeamID]
			report := func(wrong bool, what string) {
				if wrong {
					problems = append(problems, fmt.Sprintf("Statement %s of team %s %s.", s.Reference(), row.Team, what))
				}
			}
			report(s.Number != number+1, "follows a gap in the numbers")
			report(s.Opening != before.Closing || has && before.Month.Add(1) != s.Month, "does not open where the month before closed")
			s.Round(settings.Currency)
			report(!slices.Equal(s.stored(), row.Figures), "does not add up, or is not rounded by the rule")
			number, last[row.TeamID] = s.Number, Statement{Month: s.Month, Figures: Figures{Closing: s.Closing}}
		}
	}
	return problems, nil
}
