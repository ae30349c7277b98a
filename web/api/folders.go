package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Folder is a host folder that a Python skill may read.
type Folder struct {
	Skill     string    `json:"skill"`
	Name      string    `json:"name" doc:"The skill sees it as /folders/NAME."`
	Path      string    `json:"path" doc:"With its links resolved."`
	Team      string    `json:"team" doc:"The team that owned the skill when it was granted."`
	Suspended bool      `json:"suspended" doc:"True while the skill belongs to another team."`
	GrantedBy string    `json:"granted_by"`
	GrantedAt time.Time `json:"granted_at"`
}

// FolderPath is one of a skill's folders.
type FolderPath struct {
	SkillPath
	Folder string `path:"folder" doc:"The folder's name under /folders."`
}

func (a *API) mountFolders(tag string) {
	route(a, op{"list-folders", http.MethodGet, "/folders", 0, tag, "List the folders that skills may read"}, a.listFolders)
	route(a, op{"grant-folder", http.MethodPut, "/skills/{name}/folders/{folder}", 0, tag, "Let a skill read a host folder"}, a.grantFolder)
	action(a, op{"withdraw-folder", http.MethodDelete, "/skills/{name}/folders/{folder}", 0, tag, "Withdraw a folder"}, a.withdrawFolder)
}

func folderOf(f query.Folder) Folder {
	return Folder{Skill: f.Skill, Name: f.Name, Path: f.Path, Team: f.Team, Suspended: f.Suspended, GrantedBy: f.GrantedBy, GrantedAt: f.GrantedAt}
}

func (a *API) listFolders(ctx context.Context, actor authz.Actor, in *Paged) (List[Folder], error) {
	folders, err := a.app.Environment.Folders(ctx, actor)
	if err != nil {
		return List[Folder]{}, err
	}
	page, err := paging.Slice(in.page(), folders)
	return listOf(page, folderOf), err
}

type grantFolderInput struct {
	FolderPath
	Body struct {
		Path string `json:"path" doc:"An absolute path on the server."`
	}
}

func (a *API) grantFolder(ctx context.Context, actor authz.Actor, in *grantFolderInput) (Folder, error) {
	folder, err := a.app.Environment.GrantFolder(ctx, actor, in.Name, in.Folder, in.Body.Path)
	return folderOf(folder), err
}

func (a *API) withdrawFolder(ctx context.Context, actor authz.Actor, in *FolderPath) error {
	return a.app.Environment.WithdrawFolder(ctx, actor, in.Name, in.Folder)
}
