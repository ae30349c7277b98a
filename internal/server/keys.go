package server

import (
	"context"
	"path/filepath"

	"skillyard/internal/db"
	"skillyard/internal/identity"
	"skillyard/internal/secrets"
	"skillyard/internal/vault"
)

// resultKeys must be the same on every replica, since any of them may be asked to replay a result.
// With no --secret-key, a lone server seals with its key under --data, and replicas with one in the database.
// Each also opens with the other's, since a backup of one may be restored as the other.
func (s *Server) resultKeys(ctx context.Context, database *db.DB) (*vault.Keyring, error) {
	keys, err := vault.ParseKeys(s.settings.SecretKey)
	if err != nil {
		return nil, err
	}
	shared, err := identity.SharedKey(database.Read(ctx), vault.NewKey())
	if err != nil {
		return nil, err
	}
	if s.settings.DatabaseURL == "" {
		var own []byte
		own, err = vault.KeyFile(s.keyFile())
		keys = append(keys, own, shared)
	} else {
		if len(keys) == 0 {
			s.Log.Warn("results kept for replay are encrypted under a key in the database; give every replica the same --secret-key to keep it elsewhere")
		}
		keys, err = vault.AppendKeyFile(append(keys, shared), s.keyFile())
	}
	if err != nil {
		return nil, err
	}
	return vault.New(keys[0], keys[1:]...)
}

// secretKeys never includes the database's key, so that a copy of the database opens no secret.
// The key under --data comes last, so that an installation can move from it to --secret-key.
func (s *Server) secretKeys(ctx context.Context, database *db.DB) (*vault.Keyring, error) {
	keys, err := vault.ParseKeys(s.settings.SecretKey)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		if _, err := vault.KeyFile(s.keyFile()); err != nil {
			return nil, err
		}
	}
	if keys, err = vault.AppendKeyFile(keys, s.keyFile()); err != nil {
		return nil, err
	}
	lacking, err := secrets.Lacking(database.Read(ctx), keys)
	if err != nil {
		return nil, err
	}
	for _, use := range lacking {
		s.Log.Warn("the database holds secrets under a key that this server lacks, so the skills that need them cannot run here; add that key to --secret-key",
			"key", use.ID, "secrets", use.Secrets)
	}
	return vault.New(keys[0], keys[1:]...)
}

func (s *Server) keyFile() string { return filepath.Join(s.settings.Data, vault.FileName) }
