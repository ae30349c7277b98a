// Package vault encrypts what is stored, under keys that can be rotated.
package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// KeySize is the length of a key in bytes.
const KeySize = 32

// KeyIDSize is how many bytes at the start of sealed data name its key.
const KeyIDSize = 4

// ErrUnknownKey means that the data was sealed under a key that this server was not given.
var ErrUnknownKey = errors.New("sealed under a key that this server does not have")

// Keyring seals with its first key and opens with any of them.
type Keyring struct{ keys []key }

type key struct {
	id   [KeyIDSize]byte
	aead cipher.AEAD
}

// New makes a keyring from one or more keys of KeySize bytes.
func New(first []byte, older ...[]byte) (*Keyring, error) {
	ring := &Keyring{}
	for _, secret := range append([][]byte{first}, older...) {
		if len(secret) != KeySize {
			return nil, fmt.Errorf("a key has %d bytes, not %d", len(secret), KeySize)
		}
		block, err := aes.NewCipher(secret)
		if err != nil {
			return nil, err
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(secret)
		ring.keys = append(ring.keys, key{id: [KeyIDSize]byte(sum[:]), aead: aead})
	}
	return ring, nil
}

// Seal encrypts plain and binds it to label, such as its row's id, so that it opens nowhere else.
// The format is four bytes that name the key, then AES-256-GCM's nonce, ciphertext and tag.
func (r *Keyring) Seal(plain []byte, label string) []byte {
	k := r.keys[0]
	return k.aead.Seal(k.id[:], nil, plain, []byte(label))
}

// Open reverses Seal.
func (r *Keyring) Open(sealed []byte, label string) ([]byte, error) {
	for _, k := range r.keys {
		if len(sealed) >= KeyIDSize && k.id == [KeyIDSize]byte(sealed) {
			return k.aead.Open(nil, nil, sealed[KeyIDSize:], []byte(label))
		}
	}
	return nil, ErrUnknownKey
}

// IDs names each key once, in hex, the one that seals first.
func (r *Keyring) IDs() (ids []string) {
	for _, k := range r.keys {
		if id := hex.EncodeToString(k.id[:]); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
