package subscription

import (
	"slices"

	"gorm.io/gorm"

	"skillyard/internal/db"
)

// History is all of one team's subscriptions to one skill, oldest first.
type History []Subscription

// HistoryOf reads a team's history with a skill.
func HistoryOf(tx db.Tx, teamID, skillID int64) (h History, err error) {
	err = tx.Order("id").Find(&h, "team_id = ? AND skill_id = ?", teamID, skillID).Error
	return h, err
}

// HistoriesWith reads every team's history with a skill, by team.
func HistoriesWith(tx db.Tx, skillID int64) (map[int64]History, error) {
	return histories(tx.Where("skill_id = ?", skillID), func(s Subscription) int64 { return s.TeamID })
}

// HistoriesOf reads a team's history with every skill, by skill.
func HistoriesOf(tx db.Tx, teamID int64) (map[int64]History, error) {
	return histories(tx.Where("team_id = ?", teamID), func(s Subscription) int64 { return s.SkillID })
}

func histories(q *gorm.DB, key func(Subscription) int64) (map[int64]History, error) {
	var all []Subscription
	err := q.Order("id").Find(&all).Error
	grouped := map[int64]History{}
	for _, s := range all {
		grouped[key(s)] = append(grouped[key(s)], s)
	}
	return grouped, err
}

// Last is the newest subscription, the only one that can be open. It is zero if there is none.
func (h History) Last() Subscription {
	if len(h) == 0 {
		return Subscription{}
	}
	return h[len(h)-1]
}

// Refusal is the subscription that the owner declined or revoked, unless it has approved one since.
func (h History) Refusal() (refused Subscription, is bool) {
	for _, s := range slices.Backward(h) {
		if s.Status == Declined || s.Status == Revoked {
			return s, true
		} else if s.Approved {
			break
		}
	}
	return refused, false
}

// RemovedFrom reports whether the team took the skill out of that subscription to a category.
func (h History) RemovedFrom(parentID int64) bool {
	return slices.ContainsFunc(h, func(s Subscription) bool { return s.Status == Cancelled && s.RootID() == parentID })
}
