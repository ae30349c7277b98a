package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"skillyard/internal/server/backup"
)

type backupCommand struct {
	File string `arg:"" predictor:"path" help:"The zip file to write, which must not exist, or - for standard output."`
	installation
	WithoutKey bool `help:"Leave out secret.key, so that the file alone opens no secret. Keep that key elsewhere."`
}

func (c *backupCommand) Run(ctx context.Context, t Terminal) (err error) {
	var report backup.Report
	write := func(w io.Writer) (err error) {
		report, err = backup.Installation{Data: c.Data, DatabaseURL: c.DatabaseURL, Log: t.warnings()}.Write(ctx, w, !c.WithoutKey)
		return err
	}
	if c.File == "-" {
		err = write(t.Out)
	} else {
		err = writeNewFile(c.File, write)
	}
	if err != nil {
		return err
	}
	t.note("Backed up the database, at schema %d.", report.Schema)
	if report.HasKey {
		t.note("The backup holds secret.key, so whoever can read it can read the secrets. --without-key leaves that out.")
	} else {
		t.note("The backup holds no key for the secrets. Keep secret.key or --secret-key elsewhere.")
	}
	for _, key := range report.Lacking {
		t.note("A restored copy also needs the key %s, for %s.", key.ID, count(key.Secrets, "secret"))
	}
	return nil
}

// writeNewFile makes a file that only its owner can read, and that has its name only once it is whole and on disk.
func writeNewFile(path string, write func(io.Writer) error) error {
	checkFree := func() error {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists, and a backup replaces nothing: name a new file", path)
		}
		return nil
	}
	if err := checkFree(); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := errors.Join(write(draft), draft.Sync(), draft.Close(), checkFree()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
