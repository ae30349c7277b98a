package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	pollInterval = 20 * time.Millisecond
	pingTimeout  = 5 * time.Second
	// Long enough to replay a full write-ahead log after a crash.
	startTimeout = 5 * time.Minute
	stopTimeout  = time.Minute
)

// ensureRunning returns once PostgreSQL takes queries. One that is already there, perhaps still
// starting or stopping, is waited for; otherwise one is launched.
func (c *Cluster) ensureRunning(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	launched := false
	for {
		err := c.ping(ctx)
		if err == nil {
			return nil
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !refusedForNow(refusal) {
			return fmt.Errorf("the private PostgreSQL refuses us: %w", err)
		}
		if !c.alive() {
			if launched {
				return fmt.Errorf("PostgreSQL stopped as it started; %s ends:\n%s", c.logPath(), c.logTail())
			}
			if err := c.launch(ctx); err != nil {
				return err
			}
			launched = true
		}
		if !pause(ctx, pollInterval) {
			return fmt.Errorf("wait for PostgreSQL (see %s): %w", c.logPath(), ctx.Err())
		}
	}
}

// refusedForNow covers starting, stopping, recovering and having too many clients.
func refusedForNow(err *pgconn.PgError) bool {
	return strings.HasPrefix(err.Code, "57P") || err.Code == "53300"
}

func (c *Cluster) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	conn, err := pgconn.Connect(ctx, c.url)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

// alive also sees a PostgreSQL that was started by hand, which holds no lease.
func (c *Cluster) alive() bool {
	if c.leased() {
		return true
	}
	err := c.ping(context.Background())
	_, answered := errors.AsType[*pgconn.PgError](err)
	return err == nil || answered
}

func (c *Cluster) launch(ctx context.Context) error {
	lease, err := c.lease()
	if err != nil {
		return fmt.Errorf("lock %s: %w", c.homePath(), err)
	}
	defer func() { _ = lease.Close() }()
	if _, err := c.home.Stat(dataName); errors.Is(err, fs.ErrNotExist) {
		if err := c.create(ctx, lease); err != nil {
			return err
		}
	}
	major, err := c.readNumber(dataName + "/PG_VERSION")
	if err != nil {
		return fmt.Errorf("the database in %s is damaged; restore it, or move it away to begin afresh: %w", c.homePath(), err)
	}
	binaries, err := c.findBinaries(ctx, major)
	if err != nil {
		return err
	}
	// PostgreSQL refuses the looser mode that a copied folder tends to have.
	if err := c.home.Chmod(dataName, 0o700); err != nil {
		return err
	}
	if err := c.disarmPidFiles(); err != nil {
		return fmt.Errorf("clear PostgreSQL's old lock files: %w", err)
	}
	output, err := c.openLog()
	if err != nil {
		return fmt.Errorf("open PostgreSQL's log: %w", err)
	}
	defer func() { _ = output.Close() }()
	server := c.command(context.WithoutCancel(ctx), filepath.Join(binaries, "postgres"), "-D", c.pathForPostgres(dataName))
	server.ExtraFiles = []*os.File{lease}
	server.Stdout, server.Stderr = output, output
	if err := server.Start(); err != nil {
		return fmt.Errorf("start PostgreSQL: %w", err)
	}
	go func() { _ = server.Wait() }()
	return nil
}

// shutDown asks for a fast shutdown: open transactions are rolled back and a checkpoint is written.
func (c *Cluster) shutDown() error {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	for c.alive() {
		// Read each time, since a PostgreSQL that has just been launched has yet to write it.
		if pid, err := c.readNumber(pidFile); err == nil && pid > 1 && pid != os.Getpid() {
			_ = syscall.Kill(pid, syscall.SIGINT)
		}
		if !pause(ctx, pollInterval) {
			return fmt.Errorf("PostgreSQL did not stop within %s; see %s", stopTimeout, c.logPath())
		}
	}
	return nil
}

// command runs a program as the cluster's user, without our variables, and in a session of its
// own, so that Ctrl-C reaches only the server, which stops PostgreSQL after the last call.
func (c *Cluster) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: c.owner}
	return cmd
}
