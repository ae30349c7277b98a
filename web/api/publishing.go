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
	Team         string `json:"team,omitempty" doc:"Who publishes, if the path does not say and you are in several teams."`
}

// Published is a version that was just added.
type Published struct {
	Name     string            `json:"name"`
	Version  string            `json:"version"`
	Status   catalog.Status    `json:"status"`
	Rollout  catalog.Rollout   `json:"rollout"`
	Percent  int               `json:"percent" doc:"Its share of its major's calls."`
	Findings manifest.Findings `json:"findings" nullable:"false"`
}

// PublishReply is one published version, or items if the bundle held several.
type PublishReply struct {
	*Published
	Items []Published `json:"items,omitempty"`
}

// Releases is a skill's versions after a change.
type Releases struct {
	Name     string    `json:"name"`
	Version  string    `json:"version" doc:"The current version."`
	Versions []Version `json:"versions" nullable:"false"`
}

func (a *API) mountPublishing() {
	const tag = "Publishing"
	direct[UploadForm, PublishReply](a, op{"publish", http.MethodPost, "/teams/{team}/skills", http.StatusCreated, tag, "Publish a skill"}, echo.MIMEMultipartForm, a.publish)
	a.echo.POST("/skills/register",
		direct[UploadForm, PublishReply](a, op{"register", http.MethodPost, "/skills/register", http.StatusCreated, tag, "Publish a skill for your team"}, echo.MIMEMultipartForm, a.publish))
	route(a, op{"promote", http.MethodPost, "/skills/{name}/versions/{version}/promote", 0, tag, "Give a version a share of its major's calls"}, a.promote)
	route(a, op{"roll-back", http.MethodPost, "/skills/{name}/rollback", 0, tag, "Withdraw the canary, or else the latest promotion"}, a.rollBack)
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
		Name: p.Listing.Name, Version: p.Version.Version, Status: p.Version.Status, Rollout: p.Version.Rollout,
		Percent: p.Listing.Share(p.Version), Findings: append(manifest.Findings{}, p.Findings...),
	}
}

type promoteInput struct {
	SkillPath
	Version string `path:"version"`
	Body    *struct {
		Percent *int `json:"percent,omitempty" minimum:"1" maximum:"100" doc:"100 unless given."`
	}
}

func (a *API) promote(ctx context.Context, actor authz.Actor, in *promoteInput) (Releases, error) {
	percent := 100
	if in.Body != nil && in.Body.Percent != nil {
		percent = *in.Body.Percent
	}
	return releasesOf(a.app.Publishing.Promote(ctx, actor, in.Name, in.Version, percent))
}

func (a *API) rollBack(ctx context.Context, actor authz.Actor, in *SkillPath) (Releases, error) {
	return releasesOf(a.app.Publishing.RollBack(ctx, actor, in.Name))
}

func releasesOf(listing *catalog.Listing, err error) (Releases, error) {
	if err != nil {
		return Releases{}, err
	}
	return Releases{Name: listing.Name, Version: listing.Current().Version, Versions: versionsOf(listing)}, nil
}
