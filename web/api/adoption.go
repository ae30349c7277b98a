package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/adoption"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
)

const adoptionTag = "Adoption"

// AdoptionTeam is the query that narrows a route of adoption.
type AdoptionTeam struct {
	Team string `query:"team" doc:"A team's slug. Without it, every team in which you have the permission."`
}

// Adoption is how far the listed skills have spread.
type Adoption struct {
	Skills          int            `json:"skills"`
	PublishingTeams int            `json:"publishing_teams"`
	ReusedSkills    int            `json:"reused_skills" doc:"Skills that another team has called."`
	ReusingTeams    int            `json:"reusing_teams"`
	ToPublish       *float64       `json:"median_seconds_to_publish" doc:"From first upload to listing. Null with no skills."`
	ToReuse         *float64       `json:"median_seconds_to_reuse" doc:"From listing to another team's first call. Null with no reuse."`
	Weeks           []AdoptionWeek `json:"weeks" nullable:"false"`
}

// AdoptionWeek is the totals at the end of a week.
type AdoptionWeek struct {
	Start  time.Time `json:"start"`
	Skills int64     `json:"skills"`
	Reuses int64     `json:"reuses" doc:"Pairs of a skill and another team that has called it."`
}

// SkillSpread is the adoption of one skill.
type SkillSpread struct {
	Name         string     `json:"name"`
	Team         string     `json:"team"`
	ListedAt     time.Time  `json:"listed_at"`
	ToPublish    float64    `json:"seconds_to_publish"`
	ReusingTeams int        `json:"reusing_teams"`
	FirstReuse   *time.Time `json:"first_reused_at"`
}

func (a *API) mountAdoption() {
	route(a, op{"get-adoption", http.MethodGet, "/adoption", 0, adoptionTag, "Read the overview of adoption"}, a.getAdoption)
	route(a, op{"list-skill-adoption", http.MethodGet, "/adoption/skills", 0, adoptionTag, "List skills, the most reused first"}, a.listSpread)
	a.mountOutsideTools()
}

func (a *API) getAdoption(ctx context.Context, actor authz.Actor, in *AdoptionTeam) (Adoption, error) {
	o, err := a.app.Adoption.Overview(ctx, actor, in.Team)
	return Adoption{
		len(o.Skills), o.PublishingTeams, o.Reused, o.ReusingTeams, medianSeconds(o.ToPublish), medianSeconds(o.ToReuse),
		each(o.Weeks, func(w adoption.Week) AdoptionWeek { return AdoptionWeek(w) }),
	}, err
}

func medianSeconds(waits adoption.Waits) *float64 {
	if len(waits) == 0 {
		return nil
	}
	return new(waits.Median().Seconds())
}

func (a *API) listSpread(ctx context.Context, actor authz.Actor, in *struct {
	AdoptionTeam
	Paged
}) (List[SkillSpread], error) {
	o, err := a.app.Adoption.Overview(ctx, actor, in.Team)
	if err != nil {
		return List[SkillSpread]{}, err
	}
	page, err := paging.Slice(in.page(), o.Skills)
	return listOf(page, func(s adoption.Spread) SkillSpread {
		return SkillSpread{s.Name, s.Team, s.ListedAt, s.ToPublish().Seconds(), s.Teams, s.FirstReuse}
	}), err
}
