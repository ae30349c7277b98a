package doctor

import (
	"context"
	"fmt"
	"path/filepath"

	"skillyard/internal/db"
	"skillyard/internal/secrets"
	"skillyard/internal/vault"
)

// keys checks only their form if database is nil.
func (e *examination) keys(ctx context.Context, database *db.DB) {
	held, err := vault.ParseKeys(e.SecretKey)
	if err == nil {
		held, err = vault.AppendKeyFile(held, filepath.Join(e.Data, vault.FileName))
	}
	if err != nil {
		e.problem("keys", Failed, err, "Put back the key as it was, readable by this user. A new one opens no stored secret.")
		return
	}
	if e.DatabaseURL != "" && len(e.SecretKey) == 0 {
		e.problem("keys", Warning, "With no --secret-key, each replica seals secrets under a key of its own.",
			"Give every replica the same --secret-key: the content of secret.key under --data if there is one, or else `openssl rand -base64 32`.")
	}
	if database == nil {
		return
	}
	lacking, err := secrets.Lacking(database.Read(ctx), held)
	if err != nil {
		e.problem("keys", Failed, err, "Connect as the user who owns Skillyard's tables.")
	} else if len(lacking) == 0 {
		e.note("keys", OK, "The key of every stored secret is here.")
	}
	for _, use := range lacking {
		e.problem("keys", Failed, fmt.Sprintf("The key %s is missing, and seals %d of the secrets.", use.ID, use.Secrets),
			"Add it to --secret-key, or put secret.key back under --data. If it is lost, those secrets must be set again.")
	}
}
