package cli

import (
	"context"
	"path/filepath"
	"time"

	"skillyard/internal/server/backup"
	"skillyard/internal/vault"
)

type restoreCommand struct {
	File string `arg:"" predictor:"path" help:"A file that backup wrote."`
	installation
	SecretKey []string `placeholder:"BASE64" help:"The keys that the server will be given, to check that none is missing."`
}

func (c *restoreCommand) Run(ctx context.Context, t Terminal) error {
	given, err := vault.ParseKeys(c.SecretKey)
	if err != nil {
		return usage("%v", err)
	}
	report, err := backup.Installation{Data: c.Data, DatabaseURL: c.DatabaseURL, Log: t.warnings()}.Restore(ctx, c.File, given)
	if err != nil {
		return err
	}
	t.note("Restored the database as it was at %s, at schema %d.", report.MadeAt.Format(time.RFC3339), report.Schema)
	if report.HasKey {
		t.note("Its key is in %s.", filepath.Join(c.Data, vault.FileName))
	} else {
		t.note("The backup holds no key. Give the server the --secret-key or secret.key that it had.")
	}
	for _, key := range report.Lacking {
		t.note("Until the server has the key %s, %s will not open.", key.ID, count(key.Secrets, "secret"))
	}
	return nil
}
