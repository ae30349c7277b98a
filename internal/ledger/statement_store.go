package ledger

import (
	"time"

	"skillyard/internal/db"
)

const statementsPerInsert = 500

type statementRow struct {
	Number                     int64
	Month                      time.Time
	TeamID                     int64
	Team, TeamName, CostCentre string
	ClosedAt                   time.Time
	ClosedBy                   string
	Figures                    []storedFigure `gorm:"serializer:json"`
}

// Issue closes a month with its statements, which it numbers in the order given.
// The desk needs no team's lock: calls are never charged to a month that is over.
func (d *Desk) Issue(month Month, statements []Statement, closedBy string) error {
	if err := d.Close(month); err != nil || len(statements) == 0 {
		return err
	}
	var last int64
	if err := d.tx.Raw(`SELECT coalesce(max(number), 0) FROM statements`).Scan(&last).Error; err != nil {
		return err
	}
	rows := make([]statementRow, len(statements))
	for i := range statements {
		s := &statements[i]
		s.Number, s.Status, s.ClosedAt, s.ClosedBy = last+int64(i)+1, Closed, d.Now, closedBy
		rows[i] = statementRow{s.Number, month.First(), s.TeamID, s.Team, s.TeamName, s.CostCentre, s.ClosedAt, s.ClosedBy, s.stored()}
	}
	return d.tx.Table("statements").CreateInBatches(rows, statementsPerInsert).Error
}

// IssuedStatements reads a closed month's statements in order of number. A teamID of zero is every team.
func IssuedStatements(tx db.Tx, currency string, month Month, teamID int64) ([]Statement, error) {
	var rows []statementRow
	err := tx.Table("statements").Where("month = ? AND ? IN (0::bigint, team_id)", month.First(), teamID).Order("number").Find(&rows).Error
	statements := make([]Statement, len(rows))
	for i, r := range rows {
		statements[i] = Statement{
			Number: r.Number, Status: Closed, Month: month, Currency: currency, TeamID: r.TeamID, Team: r.Team, TeamName: r.TeamName,
			CostCentre: r.CostCentre, ClosedAt: r.ClosedAt.UTC(), ClosedBy: r.ClosedBy, Figures: figuresOf(r.Figures),
		}
	}
	return statements, err
}

// FirstMonth is the month of the first entry, or zero if money has never moved.
func FirstMonth(tx db.Tx) (Month, error) {
	var first *time.Time
	if err := tx.Raw(`SELECT min(month) FROM ledger_months`).Row().Scan(&first); err != nil || first == nil {
		return Month{}, err
	}
	return monthOf(*first), nil
}
