package sources

import (
	"context"
	"path/filepath"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/origin"
	"skillyard/internal/secrets"
)

// AllowedFolder is an administrator's leave for a team to link a folder of the server, or any inside it.
type AllowedFolder struct {
	ID        int64
	TeamID    int64
	Team      string `gorm:"->"`
	Path      string
	AllowedBy string
	CreatedAt time.Time
}

// TableName tells GORM where allowed folders are.
func (AllowedFolder) TableName() string { return "source_folders" }

func allowedFolders(tx db.Tx, teamID int64) (folders []AllowedFolder, err error) {
	err = tx.Raw(`SELECT f.*, t.slug AS team FROM source_folders f JOIN teams t ON t.id = f.team_id
		WHERE f.team_id = ? OR ? ORDER BY t.slug, f.path`, teamID, teamID == 0).Scan(&folders).Error
	return folders, err
}

// Folders lists the folders that any team may link.
func (s *Service) Folders(ctx context.Context, actor authz.Actor) ([]AllowedFolder, error) {
	if err := s.Authorize(actor, authz.GrantFolders, authz.Org()); err != nil {
		return nil, err
	}
	return allowedFolders(s.DB.Read(ctx), 0)
}

// FoldersOf lists the folders that one team may link.
func (s *Service) FoldersOf(ctx context.Context, actor authz.Actor, slug string) ([]AllowedFolder, error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageSources, slug)
	if err != nil {
		return nil, err
	}
	return allowedFolders(s.DB.Read(ctx), team.ID)
}

// AllowFolder lets a team link a folder.
func (s *Service) AllowFolder(ctx context.Context, actor authz.Actor, slug, path string) (folder AllowedFolder, err error) {
	if err := s.Authorize(actor, authz.GrantFolders, authz.Org()); err != nil {
		return folder, err
	}
	team, err := s.TeamFor(ctx, actor, authz.GrantFolders, slug)
	if err != nil {
		return folder, err
	}
	if path, err = secrets.ResolveFolder(path, s.config.DataFolder); err != nil {
		return folder, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		folder = AllowedFolder{TeamID: team.ID, Team: team.Slug, Path: path, AllowedBy: actor.Name, CreatedAt: ch.Now}
		if err := ch.Create(&folder).Error; db.IsDuplicate(err) {
			return fault.New(fault.Conflict, "%s may already link %s.", team.Name, path)
		} else if err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "source.allow_folder", TeamID: team.ID, Target: path})
	})
	return folder, err
}

// WithdrawFolder stops the sources in a folder from being read. Their skills stay.
func (s *Service) WithdrawFolder(ctx context.Context, actor authz.Actor, id int64) error {
	if err := s.Authorize(actor, authz.GrantFolders, authz.Org()); err != nil {
		return err
	}
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		var folder AllowedFolder
		if err := ch.Take(&folder, "id = ?", id).Error; err != nil {
			return db.OrNotFound(err, "No such folder is allowed.")
		}
		if err := ch.Delete(&folder).Error; err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "source.withdraw_folder", TeamID: folder.TeamID, Target: folder.Path})
	})
}

func (s *Service) openFolder(ctx context.Context, source Source) (*origin.Folder, error) {
	allowed, err := allowedFolders(s.DB.Read(ctx), source.TeamID)
	if err != nil {
		return nil, err
	}
	refusal := fault.Field("path", "That path is not in a folder that the team may link. An administrator can allow one at /admin/sources.")
	for _, root := range allowed {
		inside, err := filepath.Rel(root.Path, source.Address)
		if err != nil || !filepath.IsLocal(inside) {
			continue
		}
		// A link put in the folder's place since would lead somewhere that nobody allowed.
		if resolved, err := secrets.ResolveFolder(root.Path, s.config.DataFolder); err == nil && resolved == root.Path {
			return origin.NewFolder(root.Path, inside, origin.LimitsFor(s.config.MaxBundleBytes))
		}
		refusal = fault.Field("path", "The folder %s is no longer where it was allowed.", root.Path)
	}
	return nil, refusal
}
