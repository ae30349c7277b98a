package cluster

import (
	"errors"
	"os"
	"syscall"
)

// lease locks the home folder. Every PostgreSQL process inherits the descriptor, so the lock is
// held exactly as long as one of them lives. Unlike a pid file, that cannot go stale.
func (c *Cluster) lease() (*os.File, error) {
	folder, err := c.home.Open(".")
	if err != nil {
		return nil, err
	}
	if err := tryLock(folder); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// leased reports whether a process that a server started for this cluster is still there.
func (c *Cluster) leased() bool {
	folder, err := c.lease()
	if err == nil {
		_ = unlock(folder)
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

func tryLock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

// unlock does not leave it to Close, since a child being forked holds a copy of the descriptor.
func unlock(file *os.File) error {
	return errors.Join(syscall.Flock(int(file.Fd()), syscall.LOCK_UN), file.Close())
}
