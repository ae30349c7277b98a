package secrets

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const maxPath = 1000

var (
	folderName    = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,62}$`)
	kernelFolders = []string{"/proc", "/sys", "/dev"}
)

// Folder is an administrator's leave for a skill to read a host folder.
type Folder struct {
	SkillID int64  `gorm:"primaryKey"`
	Name    string `gorm:"primaryKey"`
	// TeamID is the team that was trusted. The grant holds only while that team owns the skill.
	TeamID    int64
	Path      string
	GrantedBy string
	GrantedAt time.Time
}

// TableName tells GORM where grants are.
func (Folder) TableName() string { return "folder_grants" }

// Grant checks a folder and stores it with its links resolved, in place of any of that name.
func Grant(tx db.Tx, f *Folder, dataFolder string) (err error) {
	if f.Name = strings.TrimSpace(f.Name); !folderName.MatchString(f.Name) {
		return fault.Field("name", `A folder's name is up to 63 letters, digits, "_", "." and "-", and starts with a letter or digit.`)
	}
	if f.Path, err = ResolveFolder(f.Path, dataFolder); err != nil {
		return err
	}
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(f).Error
}

// Withdraw removes a grant and returns it.
func Withdraw(tx db.Tx, skillID int64, name string) (f Folder, err error) {
	if err := tx.Where("skill_id = ? AND name = ?", skillID, name).Take(&f).Error; err != nil {
		return f, db.OrNotFound(err, "The skill has no folder named %q.", text.Clip(name, 100))
	}
	return f, tx.Delete(&f).Error
}

// Folders lists the grants that hold while that team owns the skill.
func Folders(tx db.Tx, skillID, teamID int64) (folders []Folder, err error) {
	return folders, tx.Where("skill_id = ? AND team_id = ?", skillID, teamID).Order("name").Find(&folders).Error
}

// ResolveFolder follows a path's links, and refuses it unless it is a folder that a skill may be shown.
func ResolveFolder(path, dataFolder string) (string, error) {
	path, err := text.Required("path", path, maxPath)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) {
		return "", fault.Field("path", "Give the folder's whole path, such as /srv/reports.")
	}
	resolved, err := filepath.EvalSymlinks(path)
	if os.IsPermission(err) {
		return "", fault.Field("path", "The server's user may not read %s.", path)
	} else if err != nil {
		return "", fault.Field("path", "There is no folder %s on this server.", path)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return "", fault.Field("path", "%s is not a folder.", path)
	}
	for _, kernel := range kernelFolders {
		if overlap(resolved, kernel) {
			return "", fault.Field("path", "%s would show the skill %s, and with it the server's own processes or devices.", path, kernel)
		}
	}
	if dataFolder, err = filepath.Abs(dataFolder); err != nil {
		return "", err
	}
	if overlap(resolved, dataFolder) {
		return "", fault.Field("path", "%s would show the skill the server's data folder, which holds its key.", path)
	}
	return resolved, nil
}

func overlap(a, b string) bool { return within(a, b) || within(b, a) }

// within compares folders, not their names, which a link or a second mount would change.
func within(inner, outer string) bool {
	target, err := os.Stat(outer)
	if err != nil {
		return false
	}
	if resolved, err := filepath.EvalSymlinks(inner); err == nil {
		inner = resolved
	}
	for ; ; inner = filepath.Dir(inner) {
		if info, err := os.Stat(inner); err == nil && os.SameFile(info, target) {
			return true
		}
		if inner == filepath.Dir(inner) {
			return false
		}
	}
}
