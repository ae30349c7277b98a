package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/sources"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
)

// SourceSettings say where a source is.
type SourceSettings sources.Settings

// LinkedSource is a repository, bucket or folder that a team has linked.
type LinkedSource struct {
	ID      string       `json:"id"`
	Team    string       `json:"team"`
	Kind    sources.Kind `json:"kind" enum:"git,s3,folder"`
	Address string       `json:"address"`
	SourceSettings
	State       string     `json:"state" enum:"syncing,unreadable,failing,in_step"`
	Failure     string     `json:"failure,omitempty" doc:"Why the last try to read it failed."`
	Failed      int        `json:"failed" doc:"How many of its results are failures."`
	Commit      string     `json:"commit,omitempty" doc:"The last that was read."`
	SyncedAt    *time.Time `json:"synced_at,omitempty"`
	PublishesAs string     `json:"publishes_as"`
}

// SourceResult is how one skill of a source stands, or a file that could not be read as one.
type SourceResult struct {
	Path    string          `json:"path"`
	Name    string          `json:"name,omitempty"`
	Version string          `json:"version,omitempty"`
	Outcome sources.Outcome `json:"outcome" enum:"published,draft,failed"`
	Commit  string          `json:"commit,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	Place   string          `json:"place,omitempty" doc:"The file and line that the reason is about."`
}

// SourceFolder is a folder of the server that a team may link.
type SourceFolder struct {
	ID        string `json:"id"`
	Team      string `json:"team"`
	Path      string `json:"path"`
	AllowedBy string `json:"allowed_by"`
}

func (a *API) mountSources() {
	const tag, path = "Sources", "/teams/{team}/sources"
	route(a, op{"link-source", http.MethodPost, path, http.StatusCreated, tag, "Link a Git repository, an S3 prefix or a folder"}, a.linkSource)
	route(a, op{"list-sources", http.MethodGet, path, 0, tag, "List a team's sources"}, a.listSources)
	route(a, op{"get-source", http.MethodGet, path + "/{id}", 0, tag, "Read a source's state"}, a.getSource)
	route(a, op{"edit-source", http.MethodPut, path + "/{id}", 0, tag, "Replace a source's settings, and take it over"}, a.editSource)
	route(a, op{"list-source-results", http.MethodGet, path + "/{id}/results", 0, tag, "List what became of each skill, failures first"}, a.listSourceResults)
	route(a, op{"sync-source", http.MethodPost, path + "/{id}/sync", http.StatusAccepted, tag, "Check every skill of a source again"}, a.syncSource)
	action(a, op{"unlink-source", http.MethodDelete, path + "/{id}", 0, tag, "Unlink a source, and keep its skills"}, a.unlinkSource)
	route(a, op{"list-all-sources", http.MethodGet, "/sources", 0, tag, "List every team's sources"}, a.listAllSources)
	route(a, op{"list-source-folders", http.MethodGet, "/source-folders", 0, tag, "List the folders that teams may link"}, a.listSourceFolders)
	route(a, op{"allow-source-folder", http.MethodPost, "/source-folders", http.StatusCreated, tag, "Let a team link a folder"}, a.allowSourceFolder)
	action(a, op{"withdraw-source-folder", http.MethodDelete, "/source-folders/{id}", 0, tag, "Stop a team from linking a folder"}, a.withdrawSourceFolder)
}

type linkSourceInput struct {
	TeamPath
	Body struct {
		Kind sources.Kind `json:"kind" enum:"git,s3,folder"`
		SourceSettings
	}
}

func (a *API) linkSource(ctx context.Context, actor authz.Actor, in *linkSourceInput) (LinkedSource, error) {
	source, err := a.app.Sources.Link(ctx, actor, in.Team, in.Body.Kind, sources.Settings(in.Body.SourceSettings))
	return linkedSourceOf(source), err
}

type editSourceInput struct {
	TeamPath
	IDPath
	Body SourceSettings
}

func (a *API) editSource(ctx context.Context, actor authz.Actor, in *editSourceInput) (LinkedSource, error) {
	source, err := a.app.Sources.Edit(ctx, actor, in.Team, in.number(), sources.Settings(in.Body))
	return linkedSourceOf(source), err
}

type listSourcesInput struct {
	TeamPath
	Paged
}

func (a *API) listSources(ctx context.Context, actor authz.Actor, in *listSourcesInput) (List[LinkedSource], error) {
	page, err := a.app.Sources.List(ctx, actor, in.Team, in.page())
	return listOf(page, linkedSourceOf), err
}

func (a *API) listAllSources(ctx context.Context, actor authz.Actor, in *Paged) (List[LinkedSource], error) {
	page, err := a.app.Sources.ListAll(ctx, actor, in.page())
	return listOf(page, linkedSourceOf), err
}

func (a *API) getSource(ctx context.Context, actor authz.Actor, in *teamItem) (LinkedSource, error) {
	source, err := a.app.Sources.Get(ctx, actor, in.Team, in.number())
	return linkedSourceOf(source), err
}

type listSourceResultsInput struct {
	TeamPath
	IDPath
	Paged
}

func (a *API) listSourceResults(ctx context.Context, actor authz.Actor, in *listSourceResultsInput) (List[SourceResult], error) {
	source, err := a.app.Sources.Get(ctx, actor, in.Team, in.number())
	if err != nil {
		return List[SourceResult]{}, err
	}
	page, err := paging.Slice(in.page(), source.Results)
	return listOf(page, func(r sources.Result) SourceResult {
		return SourceResult{Path: r.Path, Name: r.Name, Version: r.Version, Outcome: r.Outcome, Commit: r.Commit, Reason: r.Reason, Place: r.Place}
	}), err
}

func (a *API) syncSource(ctx context.Context, actor authz.Actor, in *teamItem) (LinkedSource, error) {
	source, err := a.app.Sources.SyncNow(ctx, actor, in.Team, in.number())
	return linkedSourceOf(source), err
}

func (a *API) unlinkSource(ctx context.Context, actor authz.Actor, in *teamItem) error {
	return a.app.Sources.Unlink(ctx, actor, in.Team, in.number())
}

func (a *API) listSourceFolders(ctx context.Context, actor authz.Actor, in *Paged) (List[SourceFolder], error) {
	folders, err := a.app.Sources.Folders(ctx, actor)
	if err != nil {
		return List[SourceFolder]{}, err
	}
	page, err := paging.Slice(in.page(), folders)
	return listOf(page, sourceFolderOf), err
}

type allowSourceFolderInput struct {
	Body struct {
		Team string `json:"team"`
		Path string `json:"path" doc:"The whole path on the server."`
	}
}

func (a *API) allowSourceFolder(ctx context.Context, actor authz.Actor, in *allowSourceFolderInput) (SourceFolder, error) {
	folder, err := a.app.Sources.AllowFolder(ctx, actor, in.Body.Team, in.Body.Path)
	return sourceFolderOf(folder), err
}

func (a *API) withdrawSourceFolder(ctx context.Context, actor authz.Actor, in *IDPath) error {
	return a.app.Sources.WithdrawFolder(ctx, actor, in.number())
}

func linkedSourceOf(s sources.Source) LinkedSource {
	return LinkedSource{
		ID: id(s.ID), Team: s.Team, Kind: s.Kind, Address: s.Address, SourceSettings: SourceSettings(s.Settings),
		State: s.State(), Failure: s.Failure, Failed: s.Failed, Commit: s.LastCommit, SyncedAt: s.SyncedAt, PublishesAs: s.Person,
	}
}

func sourceFolderOf(f sources.AllowedFolder) SourceFolder {
	return SourceFolder{ID: id(f.ID), Team: f.Team, Path: f.Path, AllowedBy: f.AllowedBy}
}
