package server

import (
	"context"
	"fmt"
	"path/filepath"

	"skillyard/internal/db"
	"skillyard/internal/identity"
	"skillyard/internal/vault"
)

// resultKeys must be the same on every replica, since any of them may be asked to replay a result.
// With no --secret-key, a lone server keeps its key under --data, and replicas share one in the database.
func (s *Server) resultKeys(ctx context.Context, database *db.DB) (*vault.Keyring, error) {
	var keys [][]byte
	for _, encoded := range s.settings.SecretKey {
		key, err := vault.ParseKey(encoded)
		if err != nil {
			return nil, fmt.Errorf("--secret-key: %w", err)
		}
		keys = append(keys, key)
	}
	var own []byte
	var err error
	if s.settings.DatabaseURL == "" {
		own, err = vault.KeyFile(filepath.Join(s.settings.Data, "secret.key"))
	} else {
		own, err = identity.SharedKey(database.Read(ctx), vault.NewKey())
		if len(keys) == 0 {
			s.Log.Warn("results kept for replay are encrypted under a key in the database; give every replica the same --secret-key to keep it elsewhere")
		}
	}
	if err != nil {
		return nil, err
	}
	keys = append(keys, own)
	return vault.New(keys[0], keys[1:]...)
}
