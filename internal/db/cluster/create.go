package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

const (
	superuser = "skillyard"
	dataName  = "data"
	draftName = "data.new"
)

// settings end a new cluster's postgresql.conf. An operator may change them there or by ALTER SYSTEM.
const settings = `
# Skillyard's settings.
listen_addresses = ''
unix_socket_directories = '..'
unix_socket_permissions = 0700
port = 5432
timezone = 'UTC'
log_timezone = 'UTC'
logging_collector = off
log_checkpoints = off

# The ledger commits all the time, and each commit must be on disk before a caller is answered.
fsync = on
synchronous_commit = on
shared_buffers = 256MB
max_wal_size = 2GB
checkpoint_timeout = 10min
# Balances and holds are small tables with many dead rows.
autovacuum_naptime = 15s
autovacuum_vacuum_scale_factor = 0.05
random_page_cost = 1.1
work_mem = 16MB
jit = off
`

const throwawaySettings = `
fsync = off
full_page_writes = off
wal_level = minimal
max_wal_senders = 0
max_wal_size = 256MB
shared_buffers = 64MB
max_connections = 500
autovacuum = off
`

// create makes the cluster under another name and then renames it, so that a folder named data
// is always whole and never has to be deleted.
func (c *Cluster) create(ctx context.Context, lease *os.File) error {
	binaries, err := c.findBinaries(ctx, 0)
	if err != nil {
		return err
	}
	if err := c.home.RemoveAll(draftName); err != nil {
		return fmt.Errorf("remove a half-made database: %w", err)
	}
	// Byte order keeps indexes valid across system upgrades; a UTF-8 ctype folds case beyond ASCII.
	ctype := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		ctype = "en_US.UTF-8"
	}
	args := []string{
		"--pgdata", c.pathForPostgres(draftName), "--username", superuser, "--encoding=UTF8",
		"--locale=C", "--lc-ctype=" + ctype, "--auth-local=trust", "--auth-host=reject",
	}
	config := settings
	if c.throwaway {
		args, config = append(args, "--no-sync"), config+throwawaySettings
	} else {
		args = append(args, "--data-checksums")
	}
	initdb := c.command(ctx, filepath.Join(binaries, "initdb"), args...)
	initdb.ExtraFiles = []*os.File{lease}
	initdb.Cancel = func() error { return syscall.Kill(-initdb.Process.Pid, syscall.SIGKILL) }
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("make the database in %s: %w\n%s", c.homePath(), errors.Join(ctx.Err(), err), out)
	}
	if err := c.appendConfig(config); err != nil {
		return fmt.Errorf("configure the database: %w", err)
	}
	if err := c.home.Rename(draftName, dataName); err != nil {
		return err
	}
	return lease.Sync()
}

func (c *Cluster) appendConfig(config string) error {
	file, err := c.home.OpenFile(draftName+"/postgresql.conf", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(config)
	return errors.Join(err, file.Sync(), file.Close())
}
