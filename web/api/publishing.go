package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/manifest"
	"skillyard/web/request"
)

// UploadForm describes the multipart form of a publish.
type UploadForm struct {
	Bundle       string `json:"bundle,omitempty" format:"binary" doc:"A zip or tar.gz of one skill or a repository of them."`
	Spec         string `json:"spec,omitempty" format:"binary" doc:"A manifest, in place of a bundle."`
	Code         string `json:"code,omitempty" format:"binary" doc:"The Python file that goes with spec."`
	Requirements string `json:"requirements,omitempty" format:"binary" doc:"The requirements.txt that goes with spec."`
	Promote      bool   `json:"promote,omitempty" doc:"Make a later version live at once."`
	Hotfix       bool   `json:"hotfix,omitempty" doc:"Make a patch live at once, with no canary."`
	Shadow       bool   `json:"shadow,omitempty" doc:"Make a later version wait, and run on copies of calls."`
	SunsetDays   int    `json:"sunset_days,omitempty" doc:"For a new major: the days that the old ones get once it is live. 7 unless given."`
	Draft        bool   `json:"draft,omitempty" doc:"Replace the skill's draft and publish nothing."`
	Online       bool   `json:"online,omitempty" doc:"Also run the checks that need the network or a secret."`
	Team         string `json:"team,omitempty" doc:"Who publishes, if the path does not say and you are in several teams."`
}

// Published is a version that was just added.
type Published struct {
	Name     string            `json:"name"`
	Version  string            `json:"version"`
	Status   catalog.Status    `json:"status"`
	Rollout  catalog.Rollout   `json:"rollout"`
	Percent  int               `json:"percent" doc:"Its share of its major's calls."`
	Score    int               `json:"score" doc:"Its quality, from 0 to 100."`
	Findings manifest.Findings `json:"findings" nullable:"false"`
}

// PublishReply is one published version, or items if the bundle held several.
type PublishReply struct {
	*Published
	Items []Published `json:"items,omitempty"`
}

// Validation is the admission gate's verdict on an upload.
type Validation struct {
	OK       bool              `json:"ok" doc:"Whether no finding is an error."`
	Findings manifest.Findings `json:"findings" nullable:"false"`
	Items    []CheckedSkill    `json:"items" nullable:"false"`
}

// CheckedSkill is one skill of an upload.
type CheckedSkill struct {
	Name     string            `json:"name"`
	Version  string            `json:"version"`
	Score    int               `json:"score"`
	Findings manifest.Findings `json:"findings" nullable:"false"`
}

func (a *API) mountPublishing() {
	const tag = "Publishing"
	direct[UploadForm, PublishReply](a, op{"publish", http.MethodPost, "/teams/{team}/skills", http.StatusCreated, tag, "Publish a skill"}, echo.MIMEMultipartForm, a.publish)
	a.echo.POST("/skills/register",
		direct[UploadForm, PublishReply](a, op{"register", http.MethodPost, "/skills/register", http.StatusCreated, tag, "Publish a skill for your team"}, echo.MIMEMultipartForm, a.publish))
	direct[UploadForm, Validation](a, op{"validate", http.MethodPost, "/teams/{team}/skills/validate", http.StatusOK, tag, "Check a skill and publish nothing"}, echo.MIMEMultipartForm, a.validate)
	route(a, op{"publish-draft", http.MethodPost, "/skills/{name}/draft/publish", http.StatusCreated, tag, "Publish a skill's draft"}, a.publishDraft)
	action(a, op{"discard-draft", http.MethodDelete, "/skills/{name}/draft", 0, tag, "Discard a skill's draft"}, a.discardDraft)
}

func (a *API) publish(c echo.Context, actor authz.Actor) error {
	upload, err := request.Upload(c.Response(), c.Request(), int64(a.settings.MaxBundleSize))
	if err != nil {
		return err
	}
	team := c.Param("team")
	if team == "" {
		team = c.FormValue("team")
	}
	published, err := a.app.Publishing.Publish(c.Request().Context(), actor, team, upload)
	if err != nil {
		return err
	}
	items := each(published, publishedOf)
	if len(items) == 1 {
		return writeJSON(c, http.StatusCreated, PublishReply{Published: &items[0]})
	}
	return writeJSON(c, http.StatusCreated, PublishReply{Items: items})
}

func publishedOf(p publishing.Published) Published {
	return Published{
		Name: p.Listing.Name, Version: p.Version.Version, Status: catalog.StatusOf(p.Listing.Curation, p.Version.Status), Score: p.Findings.Score(), Rollout: p.Version.Rollout,
		Percent: p.Listing.Share(p.Version), Findings: append(manifest.Findings{}, p.Findings...),
	}
}

func (a *API) validate(c echo.Context, actor authz.Actor) error {
	upload, err := request.Upload(c.Response(), c.Request(), int64(a.settings.MaxBundleSize))
	if err != nil {
		return err
	}
	report, err := a.app.Publishing.Check(c.Request().Context(), actor, c.Param("team"), upload)
	if err != nil {
		return err
	}
	findings := append(manifest.Findings{}, report.Findings()...)
	return writeJSON(c, http.StatusOK, Validation{OK: len(findings.Errors()) == 0, Findings: findings, Items: each(report.Skills, func(s manifest.Skill) CheckedSkill {
		return CheckedSkill{Name: s.Manifest.Name, Version: s.Manifest.Version, Score: s.Findings.Score(), Findings: append(manifest.Findings{}, s.Findings...)}
	})})
}

type publishDraftInput struct {
	SkillPath
	Body *struct {
		Promote bool `json:"promote,omitempty"`
	}
}

func (a *API) publishDraft(ctx context.Context, actor authz.Actor, in *publishDraftInput) (Published, error) {
	published, err := a.app.Publishing.PublishDraft(ctx, actor, in.Name, in.Body != nil && in.Body.Promote)
	if err != nil {
		return Published{}, err
	}
	return publishedOf(published), nil
}

func (a *API) discardDraft(ctx context.Context, actor authz.Actor, in *SkillPath) error {
	return a.app.Publishing.DiscardDraft(ctx, actor, in.Name)
}
