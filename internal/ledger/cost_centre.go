package ledger

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const maxCostCentre = 64

// CostCentre says where a team's costs go from a day until its next change. An empty code is nowhere.
type CostCentre struct {
	TeamID  int64
	Code    string
	FromDay time.Time
}

// CostCentreOn returns the code that a team had on a day.
func CostCentreOn(tx db.Tx, teamID int64, day time.Time) (code string, err error) {
	err = tx.Raw(`SELECT cost_centre_on(?, ?)`, teamID, day).Scan(&code).Error
	return code, err
}

// Prepare tidies a change and refuses one that would reach into a closed month. With no day, it starts
// today, or with this month if the team has never had a cost centre.
func (c *CostCentre) Prepare(tx db.Tx, now time.Time) error {
	settings, months, err := scanState(tx.Raw(selectState).Row())
	if err != nil {
		return err
	}
	if c.Code, err = text.Optional("cost_centre", c.Code, maxCostCentre); err != nil {
		return err
	}
	if c.FromDay.IsZero() {
		today := settings.Day(now)
		err = tx.Raw(`SELECT CASE WHEN EXISTS (SELECT FROM cost_centres WHERE team_id = ? AND from_day <= ?) THEN ?::date ELSE ?::date END`,
			c.TeamID, today, today, monthOf(today).First()).Row().Scan(&c.FromDay)
	}
	if err == nil && !months.ClosedThrough.IsZero() && months.Closed(monthOf(c.FromDay)) {
		return fault.New(fault.Conflict, "%s is closed, so its cost centres stay as they were. The earliest day for a change is %s.",
			monthOf(c.FromDay), months.ClosedThrough.Add(1).First().Format(time.DateOnly)).At("from")
	}
	return err
}

// SetCostCentre records a change, in place of any other on its day, and returns the code that the day had.
// A change to the code of the day before is not kept, which is how a change is undone.
func (d *Desk) SetCostCentre(c *CostCentre) (before string, err error) {
	if err = c.Prepare(d.tx, d.Now); err != nil {
		return "", err
	}
	if before, err = CostCentreOn(d.tx, c.TeamID, c.FromDay); err != nil || before == c.Code {
		return before, err
	}
	if err = d.tx.Exec(`DELETE FROM cost_centres WHERE team_id = ? AND from_day = ?`, c.TeamID, c.FromDay).Error; err != nil {
		return "", err
	}
	return before, d.tx.Exec(`INSERT INTO cost_centres SELECT @team, @day, @code WHERE cost_centre_on(@team, @day) <> @code`,
		map[string]any{"team": c.TeamID, "day": c.FromDay, "code": c.Code}).Error
}
