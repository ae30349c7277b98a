package python

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/sandbox"
)

const foldersRoot = "/folders"

// grants are the host's folders that a call may read, as they are at this moment.
type grants struct {
	folders []gateway.Folder
	// identity changes with the list, and when a folder is replaced. Only calls that agree on it
	// share an interpreter, which is how a withdrawn grant ends.
	identity string
}

func findGrants(environment *gateway.Environment) (g grants, refusal *fault.Error) {
	if environment == nil {
		return g, nil
	}
	for _, folder := range environment.Folders {
		path, identity, err := locate(folder)
		if err != nil {
			return g, fault.New(fault.Unavailable,
				"The skill's folder %q cannot be read: %v. An administrator can mend or withdraw the grant.", folder.Name, err)
		}
		g.folders = append(g.folders, gateway.Folder{Name: folder.Name, Path: path})
		g.identity += identity
	}
	return g, nil
}

// locate's errors leave out the host's path, since callers see them.
func locate(folder gateway.Folder) (path, identity string, err error) {
	if !filepath.IsLocal(folder.Name) || folder.Name == "." || strings.Contains(folder.Name, "/") {
		return "", "", errors.New("its name is not that of one folder")
	}
	if !filepath.IsAbs(folder.Path) {
		return "", "", errors.New("its path is not absolute")
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(folder.Path+"/.", &stat); err != nil {
		return "", "", err
	}
	if path, err = filepath.EvalSymlinks(folder.Path); err != nil {
		return "", "", errors.New("its path cannot be followed")
	}
	return path, fmt.Sprintf("%q %q %d %d;", folder.Name, path, stat.Dev, stat.Ino), nil
}

func (l *launcher) folderMounts(folders []gateway.Folder) (mounts []sandbox.Mount) {
	for i, folder := range folders {
		mount := sandbox.Mount{Source: folder.Path, Target: foldersRoot + "/" + folder.Name}
		if l.sandbox.NeedsDetour(folder.Path) {
			mount.Detour = filepath.Join(l.detours, strconv.Itoa(i))
		}
		mounts = append(mounts, mount)
	}
	return mounts
}

// linkFolders stands in for mounts when the sandbox is off.
func linkFolders(scratch string, folders []gateway.Folder) (string, error) {
	root := filepath.Join(scratch, "folders")
	err := os.Mkdir(root, 0o700)
	for _, folder := range folders {
		err = errors.Join(err, os.Symlink(folder.Path, filepath.Join(root, folder.Name)))
	}
	return root, err
}
