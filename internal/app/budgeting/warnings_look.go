package budgeting

import (
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
)

// lookAtAllEvery catches the warnings that come with time or a new price, while no money moves.
const lookAtAllEvery = time.Minute

// look is what this replica last checked for warnings. It spares reading every team's week of calls each time.
type look struct {
	standings map[int64]string
	allAt     time.Time
}

// next returns the teams to check now, and the look to keep once they have been. l may be nil.
func (l *look) next(tx db.Tx, now time.Time) (authz.Scope, *look, error) {
	standings, err := ledger.Standings(tx)
	if l == nil || now.Sub(l.allAt).Abs() >= lookAtAllEvery {
		return authz.Scope{All: true}, &look{standings, now}, err
	}
	var changed authz.Scope
	for teamID, standing := range standings {
		if standing != l.standings[teamID] {
			changed.TeamIDs = append(changed.TeamIDs, teamID)
		}
	}
	return changed, &look{standings, l.allAt}, err
}
