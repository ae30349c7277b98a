package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
)

// CatalogueSettings is the catalogue's rules.
type CatalogueSettings struct {
	RequireReview bool `json:"require_review" doc:"Hold each new skill back until a curator approves it."`
}

// SkillInReview is a skill that waits for a curator.
type SkillInReview struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	Team        string            `json:"team"`
	Findings    manifest.Findings `json:"findings" nullable:"false"`
}

// Waiver lets one team's skill run commands or evaluate strings.
type Waiver struct {
	ID        string    `json:"id"`
	Team      string    `json:"team"`
	Skill     string    `json:"skill"`
	Reason    string    `json:"reason"`
	GrantedBy string    `json:"granted_by"`
	CreatedAt time.Time `json:"created_at"`
}

func (a *API) mountCuration() {
	const tag = "Curation"
	route(a, op{"get-catalogue-settings", http.MethodGet, "/settings/catalogue", 0, tag, "Read the catalogue's rules"}, a.getCatalogueSettings)
	route(a, op{"set-catalogue-settings", http.MethodPut, "/settings/catalogue", 0, tag, "Change the catalogue's rules"}, a.setCatalogueSettings)
	route(a, op{"list-review-queue", http.MethodGet, "/curation/queue", 0, tag, "List the skills that wait for a curator"}, a.listReviewQueue)
	route(a, op{"curate", http.MethodPost, "/skills/{name}/curation", 0, tag, "Approve or reject a first listing"}, a.curate)
	route(a, op{"create-waiver", http.MethodPost, "/curation/waivers", http.StatusCreated, tag, "Let a skill run commands or evaluate strings"}, a.createWaiver)
	route(a, op{"list-waivers", http.MethodGet, "/curation/waivers", 0, tag, "List the waivers in force"}, a.listWaivers)
	action(a, op{"withdraw-waiver", http.MethodDelete, "/curation/waivers/{id}", 0, tag, "Withdraw a waiver"}, a.withdrawWaiver)
}

func (a *API) getCatalogueSettings(ctx context.Context, actor authz.Actor, _ *struct{}) (CatalogueSettings, error) {
	settings, err := a.app.Publishing.Settings(ctx, actor)
	return CatalogueSettings(settings), err
}

func (a *API) setCatalogueSettings(ctx context.Context, actor authz.Actor, in *struct{ Body CatalogueSettings }) (CatalogueSettings, error) {
	return in.Body, a.app.Publishing.SaveSettings(ctx, actor, catalog.Settings(in.Body))
}

func (a *API) listReviewQueue(ctx context.Context, actor authz.Actor, in *Paged) (List[SkillInReview], error) {
	page, err := a.app.Publishing.ReviewQueue(ctx, actor, in.page())
	return listOf(page, func(s query.SkillInReview) SkillInReview {
		return SkillInReview{Name: s.Name, Version: s.Manifest.Version, Description: s.Manifest.Description, Team: s.Team, Findings: s.Findings}
	}), err
}

type curateInput struct {
	SkillPath
	Body struct {
		Decision string `json:"decision" enum:"approve,reject"`
		Version  string `json:"version" doc:"The version that you read."`
		Note     string `json:"note,omitempty" doc:"For the team. A rejection needs one."`
	}
}

func (a *API) curate(ctx context.Context, actor authz.Actor, in *curateInput) (Releases, error) {
	return releasesOf(a.app.Publishing.Curate(ctx, actor, in.Name, in.Body.Version, in.Body.Decision == "approve", in.Body.Note))
}

type createWaiverInput struct {
	Body struct {
		Team   string `json:"team"`
		Skill  string `json:"skill" doc:"It need not be published yet."`
		Reason string `json:"reason"`
	}
}

func (a *API) createWaiver(ctx context.Context, actor authz.Actor, in *createWaiverInput) (Waiver, error) {
	waiver, err := a.app.Publishing.Waive(ctx, actor, in.Body.Team, in.Body.Skill, in.Body.Reason)
	return waiverOf(query.Waiver{Waiver: waiver, Team: in.Body.Team}), err
}

func (a *API) listWaivers(ctx context.Context, actor authz.Actor, in *Paged) (List[Waiver], error) {
	page, err := a.app.Publishing.Waivers(ctx, actor, in.page())
	return listOf(page, waiverOf), err
}

func (a *API) withdrawWaiver(ctx context.Context, actor authz.Actor, in *IDPath) error {
	return a.app.Publishing.WithdrawWaiver(ctx, actor, in.number())
}

func waiverOf(w query.Waiver) Waiver {
	return Waiver{ID: id(w.ID), Team: w.Team, Skill: w.Skill, Reason: w.Reason, GrantedBy: w.GrantedBy, CreatedAt: w.CreatedAt}
}
