package query

import (
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/paging"
	"skillyard/internal/review"
)

// Review is a review with the names of its author and their team.
type Review struct {
	review.Review
	Author   string
	Team     string
	TeamName string
}

// ReviewFilter narrows a skill's reviews. A zero ID or Stars keeps everything.
type ReviewFilter struct {
	SkillID, ID int64
	Stars       int
	// Hidden reviews are kept for their author, who is ReaderID, and for a Curator.
	ReaderID int64
	Curator  bool
}

// Reviews lists a skill's reviews, newest first.
func Reviews(tx db.Tx, filter ReviewFilter, page paging.Request) (paging.Page[Review], error) {
	q := tx.Table("reviews r").Select("r.*, u.name AS author, t.slug AS team, t.name AS team_name").
		Joins("JOIN users u ON u.id = r.user_id JOIN teams t ON t.id = r.team_id").Where("r.skill_id = ?", filter.SkillID)
	if filter.ID != 0 {
		q = q.Where("r.id = ?", filter.ID)
	}
	if filter.Stars != 0 {
		q = q.Where("r.stars = ?", filter.Stars)
	}
	if !filter.Curator {
		q = q.Where("(r.hidden_reason = '' OR r.user_id = ?)", filter.ReaderID)
	}
	return newestFirst(q, "r.id", page, func(r Review) int64 { return r.ID })
}

// CalledVersion is a version that one of a team's calls has reached.
type CalledVersion struct {
	TeamID  int64
	Version string
}

// CalledVersions lists what the teams in scope have reached of a skill that another team owns, the last taken up first.
func CalledVersions(tx db.Tx, scope authz.Scope, skillID int64) (called []CalledVersion, err error) {
	q := tx.Table("skill_callers c").Select("c.team_id, v.version").
		Joins("JOIN skill_versions v ON v.id = c.version_id JOIN skills s ON s.id = c.skill_id").
		Where("c.skill_id = ? AND c.team_id <> s.team_id", skillID)
	err = inScope(q, "c.team_id", scope).Order("c.first_at DESC, c.version_id DESC").Find(&called).Error
	return called, err
}
