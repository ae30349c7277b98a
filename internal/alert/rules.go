package alert

import (
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// Rules say when a skill's alerts fire, and what the server may then do.
type Rules struct {
	// LeastCalls keeps a few unlucky calls from firing an alert.
	LeastCalls                   int
	YellowPercent, OrangePercent float64
	OrangeP95MS                  int `gorm:"column:orange_p95_ms"`
	DownMinutes                  int
	Degrade, RollBack            bool
}

// Defaults are the rules of a skill whose team has set none.
var Defaults = Rules{LeastCalls: 20, YellowPercent: 5, OrangePercent: 15, OrangeP95MS: 2000, DownMinutes: 5, Degrade: true, RollBack: true}

// OrangeP95 is the latency past which errors are orange.
func (r Rules) OrangeP95() time.Duration { return time.Duration(r.OrangeP95MS) * time.Millisecond }

// Down is how long a version must be down to be red.
func (r Rules) Down() time.Duration { return time.Duration(r.DownMinutes) * time.Minute }

// Check refuses rules that make no sense.
func (r Rules) Check() error {
	// The percentages are tested so that NaN fails.
	yellowFits, orangeFits := r.YellowPercent >= 0 && r.YellowPercent < 100, r.OrangePercent >= r.YellowPercent && r.OrangePercent < 100
	switch {
	case r.LeastCalls < 1 || r.LeastCalls > 1_000_000:
		return fault.Field("least_calls", "The least number of calls is a whole number from 1 to 1,000,000.")
	case !yellowFits:
		return fault.Field("yellow_percent", "The yellow error rate is a percentage from 0 to below 100.")
	case !orangeFits:
		return fault.Field("orange_percent", "The orange error rate is a percentage from the yellow one, %g, to below 100.", r.YellowPercent)
	case r.OrangeP95MS < 0 || r.OrangeP95MS > 3_600_000:
		return fault.Field("orange_p95_ms", "The orange p95 is a whole number of milliseconds from 0 to 3,600,000.")
	case r.DownMinutes < 1 || r.DownMinutes > 30:
		return fault.Field("down_minutes", "The time down is a whole number of minutes from 1 to 30.")
	}
	return nil
}

type storedRules struct {
	SkillID int64 `gorm:"primaryKey"`
	Rules
}

func (storedRules) TableName() string { return "alert_rules" }

// RulesOf reads some skills' rules.
func RulesOf(tx db.Tx, skillIDs ...int64) (map[int64]Rules, error) {
	var stored []storedRules
	err := tx.Find(&stored, "skill_id IN ?", skillIDs).Error
	rules := make(map[int64]Rules, len(skillIDs))
	for _, id := range skillIDs {
		rules[id] = Defaults
	}
	for _, s := range stored {
		rules[s.SkillID] = s.Rules
	}
	return rules, err
}

// SaveRules replaces a skill's rules.
func SaveRules(tx db.Tx, skillID int64, rules Rules) error {
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&storedRules{skillID, rules}).Error
}
