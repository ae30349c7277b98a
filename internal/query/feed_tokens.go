package query

import (
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/feed"
	"skillyard/internal/paging"
)

// FeedTokens lists a team's feed tokens, newest first.
func FeedTokens(tx db.Tx, scope authz.Scope, teamID int64, page paging.Request) (paging.Page[feed.Token], error) {
	q := tx.Model(&feed.Token{}).Where("team_id = ?", teamID)
	return newestFirst(inScope(q, "team_id", scope), "id", page, func(t feed.Token) int64 { return t.ID })
}
