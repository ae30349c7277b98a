package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// withDetours calls start where each mount's source also appears at its Detour. Those mounts exist
// only for one thread and what it starts, so the host never sees them and they need no clean-up.
func withDetours(mounts []Mount, start func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // Left locked, so that the thread ends with the goroutine.
		if unix.Gettid() == os.Getpid() {
			defer runtime.UnlockOSThread() // The main thread cannot end. Holding it forces another.
			done <- withDetours(mounts, start)
		} else if err := mountDetours(mounts); err != nil {
			done <- fmt.Errorf("%w: %w", ErrClosedPath, err)
		} else {
			done <- start()
		}
	}()
	return <-done
}

func mountDetours(mounts []Mount) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "")
	for _, mount := range mounts {
		if err == nil && mount.Detour != "" {
			err = errors.Join(os.MkdirAll(mount.Detour, 0o700), unix.Mount(mount.Source, mount.Detour, "", unix.MS_BIND|unix.MS_REC, ""))
		}
	}
	return err
}
