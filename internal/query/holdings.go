package query

import (
	"slices"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
)

// Holdings are what depends on one person.
type Holdings struct {
	Seats []HeldSeat
	// Skills are those that they own, and all of the teams that only they own.
	Skills []HeldSkill
	// Made is the keys, and other people's tokens, that they made and so have seen.
	Made             []MadeSecret
	Sessions, Tokens int
}

// HeldSeat is a person's role in a team. Alone is set for the last active owner of a team that is not archived.
type HeldSeat struct {
	identity.Seat
	Alone bool
}

// HeldSkill is a skill that depends on one person.
type HeldSkill struct {
	ID, TeamID     int64
	Name, TeamName string
}

// MadeSecret is a key of an agent in Team, or else a token of the person whose address is Holder.
type MadeSecret struct {
	Holder, Team string
	AgentID      int64
}

// OwnedAlone lists the teams that would be left without an owner.
func (h Holdings) OwnedAlone() []HeldSeat {
	return slices.DeleteFunc(slices.Clone(h.Seats), func(s HeldSeat) bool { return !s.Alone })
}

// HoldingsOf reads a person's holdings, with the skills of the teams in scope.
func HoldingsOf(tx db.Tx, userID int64, scope authz.Scope, now time.Time) (h Holdings, err error) {
	named := map[string]any{"user": userID, "owner": authz.Owner, "now": now}
	err = tx.Raw(`SELECT m.team_id, t.slug, t.name, m.role,
			m.role = @owner AND me.deactivated_at IS NULL AND t.archived_at IS NULL AND NOT EXISTS (SELECT FROM memberships o JOIN users u ON u.id = o.user_id
				WHERE o.team_id = t.id AND o.role = @owner AND u.id <> me.id AND u.deactivated_at IS NULL) AS alone
		FROM memberships m JOIN teams t ON t.id = m.team_id JOIN users me ON me.id = m.user_id WHERE me.id = @user ORDER BY t.name, t.id`, named).Scan(&h.Seats).Error
	if err != nil {
		return h, err
	}
	var alone []int64
	for _, seat := range h.OwnedAlone() {
		alone = append(alone, seat.TeamID)
	}
	skills := tx.Table("skills k").Select("k.id, k.team_id, k.name, t.name AS team_name").Joins("JOIN teams t ON t.id = k.team_id").
		Where("k.owner_id = ? OR k.team_id IN ?", userID, alone)
	if err := inScope(skills, "k.team_id", scope).Order("k.name_key").Find(&h.Skills).Error; err != nil {
		return h, err
	}
	err = tx.Raw(`SELECT DISTINCT coalesce(a.name, u.email) AS holder, coalesce(t.slug, '') AS team, coalesce(a.id, 0) AS agent_id
		FROM credentials c LEFT JOIN agents a ON a.id = c.agent_id LEFT JOIN teams t ON t.id = a.team_id LEFT JOIN users u ON u.id = c.user_id
		WHERE c.created_by = @user AND c.user_id IS DISTINCT FROM @user AND coalesce(c.expires_at > @now, true) ORDER BY 2, 1`, named).Scan(&h.Made).Error
	if err != nil {
		return h, err
	}
	err = tx.Raw(`SELECT count(*) FILTER (WHERE kind = 'session'), count(*) FILTER (WHERE kind = 'token') FROM credentials
		WHERE user_id = @user AND coalesce(expires_at > @now, true)`, named).Row().Scan(&h.Sessions, &h.Tokens)
	return h, err
}

// FlaggedSkill is a skill that deactivated people left behind.
type FlaggedSkill struct {
	Name, Team, TeamName string
	// LeftBy is their names.
	LeftBy    string
	FlaggedAt time.Time
}

const leftBy = "coalesce(string_agg(u.name, ', ' ORDER BY f.flagged_at, u.id), '')"

// FlaggedSkills lists, by name, the flagged skills of the teams in scope that are not archived.
func FlaggedSkills(tx db.Tx, scope authz.Scope, page paging.Request) (paging.Page[FlaggedSkill], error) {
	q := tx.Table("skill_flags f").Select("k.name, t.slug AS team, t.name AS team_name, min(f.flagged_at) AS flagged_at, " + leftBy + " AS left_by").
		Joins("JOIN skills k ON k.id = f.skill_id JOIN teams t ON t.id = k.team_id JOIN users u ON u.id = f.user_id").
		Where("t.archived_at IS NULL").Group("k.id, t.id")
	return alphabetical(inScope(q, "t.id", scope), "k.name", page, func(s FlaggedSkill) string { return s.Name })
}

// LeftBy names those who left one skill behind, or is "" if it is not flagged.
func LeftBy(tx db.Tx, skillID int64) (names string, err error) {
	err = tx.Raw("SELECT "+leftBy+" FROM skill_flags f JOIN users u ON u.id = f.user_id WHERE f.skill_id = ?", skillID).Scan(&names).Error
	return names, err
}
