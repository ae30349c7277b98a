package vault

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// NewKey returns a random key.
func NewKey() []byte {
	key := make([]byte, KeySize)
	_, _ = rand.Read(key)
	return key
}

// ParseKey reads a key in base64.
func ParseKey(encoded string) ([]byte, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if err != nil || len(key) != KeySize {
		return nil, fmt.Errorf("a key is %d bytes in base64; `openssl rand -base64 %d` makes one", KeySize, KeySize)
	}
	return key, nil
}

// WriteKey writes a key as ParseKey reads it.
func WriteKey(w io.Writer, key []byte) error {
	_, err := fmt.Fprintln(w, base64.StdEncoding.EncodeToString(key))
	return err
}

// FileName is the key's file in a server's data folder.
const FileName = "secret.key"

// ParseKeys reads the values of --secret-key.
func ParseKeys(encoded []string) (keys [][]byte, err error) {
	for _, one := range encoded {
		key, err := ParseKey(one)
		if err != nil {
			return nil, fmt.Errorf("--secret-key: %w", err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// AppendKeyFile adds the key in a file to keys, if there is such a file.
func AppendKeyFile(keys [][]byte, path string) ([][]byte, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return keys, nil
	}
	key, err := KeyFile(path)
	return append(keys, key), err
}

// KeyFile reads the key in a file, which it makes if there is none.
func KeyFile(path string) ([]byte, error) {
	encoded, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = CreateKeyFile(path, NewKey()); err == nil {
			encoded, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the server's key: %w", err)
	}
	key, err := ParseKey(string(encoded))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// CreateKeyFile leaves a file that exists as it is. It links a finished one into place, so that a crash or a race leaves one whole key.
func CreateKeyFile(path string, key []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(WriteKey(file, key), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
