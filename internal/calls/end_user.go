package calls

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"skillyard/internal/db"
)

// EndUser is the lasting name of an end user: a hash of their id and of the team that the call began
// with, so that nobody can join two teams' users up. Skills are given the same hash. Zero is nobody.
type EndUser [16]byte

// HashEndUser gives the hash that is stored for a user_id which that team sent.
func HashEndUser(teamID int64, userID string) EndUser {
	if userID == "" {
		return EndUser{}
	}
	plain := append(strconv.AppendInt(make([]byte, 0, 128), teamID, 10), 0)
	sum := sha256.Sum256(append(plain, userID...))
	return EndUser(sum[:len(EndUser{})])
}

// EndUserHashes gives the hash of a user_id in every team, for `end_user IN ?`.
func EndUserHashes(tx db.Tx, userID string) ([]db.Bytes, error) {
	var teamIDs []int64
	err := tx.Table("teams").Pluck("id", &teamIDs).Error
	hashes := make([]db.Bytes, len(teamIDs))
	for i, teamID := range teamIDs {
		hashes[i] = HashEndUser(teamID, userID).Bytes()
	}
	return hashes, err
}

// Bytes is the value of the column end_user: nil for nobody.
func (u EndUser) Bytes() []byte {
	if u == (EndUser{}) {
		return nil
	}
	return bytes.Clone(u[:])
}

// String is the hash in hex, or empty for nobody.
func (u EndUser) String() string { return hex.EncodeToString(u.Bytes()) }
