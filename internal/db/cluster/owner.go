package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// handOver closes the home folder to all but the user that PostgreSQL will run as, and returns
// that user, or nil for ourselves. PostgreSQL refuses to run as root.
func handOver(home string) (*syscall.Credential, error) {
	if err := os.Chmod(home, 0o700); err != nil {
		return nil, fmt.Errorf("the database's folder belongs to another user; run as that user, or choose another --data: %w", err)
	}
	if os.Geteuid() != 0 {
		return nil, nil
	}
	info, err := os.Stat(home)
	if err != nil {
		return nil, err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 {
		return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL cannot run as root and needs a user named postgres; "+
			"install PostgreSQL with deploy/setup.sh, or run Skillyard as an ordinary user: %w", err)
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, fmt.Errorf("read the postgres user: %w", err)
	}
	// A copy made by root, such as a restored backup, has lost its owner all the way down.
	root, err := os.OpenRoot(home)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if err := chownTree(root, uid, gid); err != nil {
		return nil, fmt.Errorf("give %s to the postgres user (choose a --data on a local disk): %w", home, err)
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
}

// chownTree changes the top last, so that an interrupted change is made again.
func chownTree(root *os.Root, uid, gid int) error {
	err := fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		return root.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	return root.Chown(".", uid, gid)
}
