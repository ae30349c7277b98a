package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// process is a child that serves HTTP.
type process struct {
	url    string
	cmd    *exec.Cmd
	exited chan struct{}
}

// launch runs a command with a free loopback address as its last argument, and waits until it is ready.
func launch(ctx context.Context, logPath, program string, args ...string) (*process, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().String()
	if err := listener.Close(); err != nil {
		return nil, err
	}
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	p := &process{url: "http://" + address, cmd: exec.Command(program, append(args, address)...), exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	// A SKILLYARD_DATABASE_URL left in the shell must not send this load to a real database.
	p.cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SKILLYARD_") })
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	if err := p.awaitReady(ctx); err != nil {
		printed, _ := os.ReadFile(logPath)
		return nil, errors.Join(fmt.Errorf("%s %s did not start: %w\n%s", program, args[0], err, printed), p.stop())
	}
	return p, nil
}

func (p *process) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url+"/readyz", nil)
	if err != nil {
		return err
	}
	for {
		if _, err := fetch(request); err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return errors.New(p.cmd.ProcessState.String())
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (p *process) stop() error {
	if p == nil {
		return nil
	}
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	<-p.exited
	return nil
}

// cpuSeconds is the CPU time of the process and of its descendants, which are PostgreSQL.
// Both are zero on a system without /proc, and for a process that we did not start.
func (p *process) cpuSeconds() (own, descendants float64) {
	if p.cmd == nil {
		return 0, 0
	}
	return cpuSecondsOf(p.cmd.Process.Pid)
}

func cpuSecondsOf(pid int) (own, descendants float64) {
	all, _ := procfs.AllProcs()
	children := map[int][]procfs.ProcStat{}
	for _, proc := range all {
		if stat, err := proc.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], stat)
			if stat.PID == pid {
				own = stat.CPUTime()
			}
		}
	}
	for queue := children[pid]; len(queue) > 0; queue = append(queue[1:], children[queue[0].PID]...) {
		// Counting children that have ended keeps the total from falling when an autovacuum worker exits.
		stat := queue[0]
		stat.UTime, stat.STime = stat.UTime+uint(stat.CUTime), stat.STime+uint(stat.CSTime)
		descendants += stat.CPUTime()
	}
	return own, descendants
}
