package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"skillyard/internal/db"
	"skillyard/internal/identity"
	"skillyard/internal/secrets"
	"skillyard/internal/vault"
)

// resultKeys must be the same on every replica, since any of them may be asked to replay a result.
// With no --secret-key, a lone server keeps its key under --data, and replicas share one in the database.
func (s *Server) resultKeys(ctx context.Context, database *db.DB) (*vault.Keyring, error) {
	keys, err := s.givenKeys()
	if err != nil {
		return nil, err
	}
	var own []byte
	if s.settings.DatabaseURL == "" {
		own, err = vault.KeyFile(s.keyFile())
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

// secretKeys never includes the database's key, so that a copy of the database opens no secret.
// The key under --data comes last, so that an installation can move from it to --secret-key.
func (s *Server) secretKeys(ctx context.Context, database *db.DB) (*vault.Keyring, error) {
	keys, err := s.givenKeys()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(s.keyFile()); err == nil || len(keys) == 0 {
		own, err := vault.KeyFile(s.keyFile())
		if err != nil {
			return nil, err
		}
		keys = append(keys, own)
	}
	ring, err := vault.New(keys[0], keys[1:]...)
	if err != nil {
		return nil, err
	}
	uses, err := secrets.Keys(database.Read(ctx), ring)
	for _, use := range uses {
		if !use.Held {
			s.Log.Warn("the database holds secrets under a key that this server lacks, so the skills that need them cannot run here; add that key to --secret-key",
				"key", use.ID, "secrets", use.Secrets)
		}
	}
	return ring, err
}

func (s *Server) givenKeys() (keys [][]byte, err error) {
	for _, encoded := range s.settings.SecretKey {
		key, err := vault.ParseKey(encoded)
		if err != nil {
			return nil, fmt.Errorf("--secret-key: %w", err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func (s *Server) keyFile() string { return filepath.Join(s.settings.Data, "secret.key") }
