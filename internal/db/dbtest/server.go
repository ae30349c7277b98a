package dbtest

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"skillyard/internal/db/cluster"
)

// janitorScript waits for its input to close, which happens only when the test process is gone.
// It tries again because a cluster that was being made may still be writing files.
const janitorScript = `
read -r _
pidfile="$1/postgres/data/postmaster.pid"
for _ in $(seq 300); do
	if [ -f "$pidfile" ] && kill -QUIT "$(head -n 1 "$pidfile")"; then
		sleep 0.1
	elif rm -rf "$1"; then
		exit
	fi
done
rm -rf "$1"
`

// lifeline is kept here so that the garbage collector never closes it.
var lifeline io.Closer

var sharedServer = sync.OnceValues(func() (*cluster.Cluster, error) {
	dir, err := os.MkdirTemp("", "skillyard-db-")
	if err != nil {
		return nil, err
	}
	janitor := exec.Command("/bin/sh", "-c", janitorScript, "janitor", dir)
	janitor.Dir = "/"
	janitor.Env = []string{"PATH=/usr/bin:/bin"}
	janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if lifeline, err = janitor.StdinPipe(); err != nil {
		return nil, err
	}
	if err := janitor.Start(); err != nil {
		return nil, errors.Join(err, lifeline.Close(), os.Remove(dir))
	}
	return cluster.StartThrowaway(context.Background(), dir, slog.New(slog.DiscardHandler))
})
