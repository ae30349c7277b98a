package api

import (
	"cmp"
	"context"
	"mime"
	"net/http"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/schema/compare"
)

// Releases is a skill's versions after a change.
type Releases struct {
	Name     string    `json:"name"`
	Version  string    `json:"version" doc:"The current version."`
	Disabled bool      `json:"disabled"`
	Versions []Version `json:"versions" nullable:"false"`
}

// Comparison is how the schemas differ between two versions.
type Comparison struct {
	From    string   `json:"from" doc:"Empty for a first version."`
	To      string   `json:"to"`
	Level   string   `json:"level" enum:"patch,minor,major" doc:"The least bump that the changes need."`
	Changes []Change `json:"changes" nullable:"false"`
}

// Change is one difference between two schemas.
type Change struct {
	Side    string `json:"side" enum:"input,output"`
	Path    string `json:"path"`
	Level   string `json:"level" enum:"patch,minor,major"`
	Message string `json:"message"`
}

// VersionPath is the {name} and {version} of a path.
type VersionPath struct {
	SkillPath
	Version string `path:"version"`
}

func (a *API) mountVersions() {
	const tag, version = "Versions", "/skills/{name}/versions/{version}"
	route(a, op{"promote", http.MethodPost, version + "/promote", 0, tag, "Give a version a share of its major's calls"}, a.promote)
	route(a, op{"roll-back", http.MethodPost, "/skills/{name}/rollback", 0, tag, "Withdraw the canary, or else the latest promotion"}, a.rollBack)
	route(a, op{"set-version-status", http.MethodPut, version + "/status", 0, tag, "Deprecate, archive or restore a version"}, a.setStatus)
	route(a, op{"load-test", http.MethodPost, version + "/load-test", 0, tag, "Run a version's examples at 100 calls a second"}, a.loadTest)
	route(a, op{"compare-versions", http.MethodGet, "/skills/{name}/diff", 0, tag, "Compare two versions' schemas"}, a.compareVersions)
	register(a, op{"get-bundle", http.MethodGet, version + "/bundle", 0, tag, "Download a version's files as a zip"}.huma(), a.getBundle)
}

type promoteInput struct {
	VersionPath
	Body *struct {
		Percent    *int `json:"percent,omitempty" minimum:"1" maximum:"100" doc:"100 unless given."`
		SunsetDays int  `json:"sunset_days,omitempty" doc:"For a new major: the days that the old ones get once it is live. 7 unless given."`
	}
}

func (a *API) promote(ctx context.Context, actor authz.Actor, in *promoteInput) (Releases, error) {
	percent, days := 100, 0
	if in.Body != nil {
		percent, days = *cmp.Or(in.Body.Percent, &percent), in.Body.SunsetDays
	}
	return releasesOf(a.app.Publishing.Promote(ctx, actor, in.Name, in.Version, percent, days))
}

type rollBackInput struct {
	SkillPath
	Body *struct {
		Version string `json:"version,omitempty" doc:"The canary or stable version to withdraw. Naming it makes a repeat harmless."`
	}
}

func (a *API) rollBack(ctx context.Context, actor authz.Actor, in *rollBackInput) (Releases, error) {
	version := ""
	if in.Body != nil {
		version = in.Body.Version
	}
	return releasesOf(a.app.Publishing.RollBack(ctx, actor, in.Name, version))
}

type setStatusInput struct {
	VersionPath
	Body struct {
		Status    catalog.Status `json:"status" enum:"active,deprecated,archived"`
		Date      string         `json:"date,omitempty" doc:"The first day, in UTC, on which a deprecated version no longer answers."`
		Successor string         `json:"successor,omitempty" doc:"A version, or another skill's name. The current version unless given."`
	}
}

func (a *API) setStatus(ctx context.Context, actor authz.Actor, in *setStatusInput) (Releases, error) {
	return releasesOf(a.app.Publishing.SetStatus(ctx, actor, in.Name, in.Version, catalog.StatusChange(in.Body)))
}

func (a *API) loadTest(ctx context.Context, actor authz.Actor, in *VersionPath) (catalog.LoadTest, error) {
	return a.app.Publishing.LoadTest(ctx, actor, in.Name, in.Version)
}

type compareInput struct {
	SkillPath
	From string `query:"from" doc:"The version before to, unless given."`
	To   string `query:"to" doc:"The current version unless given."`
}

func (a *API) compareVersions(ctx context.Context, actor authz.Actor, in *compareInput) (out Comparison, err error) {
	c, err := a.app.Marketplace.Compare(ctx, actor, in.Name, in.From, in.To)
	if err != nil {
		return out, err
	}
	if c.From != nil {
		out.From = c.From.Version
	}
	out.To, out.Level = c.To.Version, c.Changes.Level().String()
	out.Changes = each(c.Changes, func(change compare.Change) Change {
		return Change{Side: change.Side, Path: change.Path, Level: change.Level.String(), Message: change.Message}
	})
	return out, nil
}

type bundleOutput struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func (a *API) getBundle(ctx context.Context, actor authz.Actor, in *VersionPath) (*bundleOutput, error) {
	filename, archive, err := a.app.Publishing.Source(ctx, actor, in.Name, in.Version)
	return &bundleOutput{"application/zip", mime.FormatMediaType("attachment", map[string]string{"filename": filename}), archive}, err
}

func releasesOf(listing *catalog.Listing, err error) (Releases, error) {
	if err != nil {
		return Releases{}, err
	}
	return Releases{Name: listing.Name, Version: listing.Current().Version, Disabled: listing.Disabled, Versions: versionsOf(listing)}, nil
}
