package identity

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"skillyard/internal/fault"
)

// The length of a password, in characters.
const (
	MinPassword = 10
	MaxPassword = 1024
)

const (
	saltSize   = 16
	hashSize   = 32
	costFormat = "m=%d,t=%d,p=%d"
)

type argonCost struct {
	memoryKiB, passes uint32
	threads           uint8
}

var (
	currentCost = argonCost{memoryKiB: 19 * 1024, passes: 2, threads: 1}
	// hashing bounds the memory that a flood of sign-ins can take.
	hashing = make(chan struct{}, 2)
	b64     = base64.RawStdEncoding
)

// HashPassword checks a new password and returns its argon2id hash in the PHC string format.
func HashPassword(password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < MinPassword || n > MaxPassword {
		return "", fault.Field("password", "A password has %d to %d characters.", MinPassword, MaxPassword)
	}
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt)
	c := currentCost
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s", argon2.Version, c.memoryKiB, c.passes, c.threads,
		b64.EncodeToString(salt), b64.EncodeToString(c.hash(password, salt))), nil
}

// PasswordMatches takes as long for an empty hash as for a real one, so that timing names no account.
func PasswordMatches(hash, password string) bool {
	cost, salt, want := parseHash(hash)
	return subtle.ConstantTimeCompare(cost.hash(password, salt), want) == 1
}

func parseHash(hash string) (cost argonCost, salt, sum []byte) {
	parts := strings.Split(hash, "$")
	if len(parts) != 6 {
		return currentCost, nil, nil
	}
	if _, err := fmt.Sscanf(parts[3], costFormat, &cost.memoryKiB, &cost.passes, &cost.threads); err != nil {
		return currentCost, nil, nil
	}
	salt, _ = b64.DecodeString(parts[4])
	sum, _ = b64.DecodeString(parts[5])
	return cost, salt, sum
}

func (c argonCost) hash(password string, salt []byte) []byte {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	// Keyboards differ in how they compose accented letters.
	return argon2.IDKey([]byte(norm.NFKC.String(password)), salt, c.passes, c.memoryKiB, c.threads, hashSize)
}
