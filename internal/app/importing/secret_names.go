package importing

import (
	"fmt"
	"slices"

	"skillyard/internal/db"
	"skillyard/internal/foreign"
)

// freeSecretSuffix is what a new import's own secret names need, to be none of another import's. They are made
// from a title, which two documents may share, and one service would then be sent the other's key.
func (i *Import) freeSecretSuffix(tx db.Tx) (suffix string, err error) {
	var others []Import
	if err := tx.Select("origin", "secrets").Find(&others, "team_id = ?", i.TeamID).Error; err != nil {
		return "", err
	}
	used := map[string]bool{}
	for _, other := range others {
		used[other.Origin.Secret] = true
		for _, secret := range other.Secrets {
			used[secret.Name] = true
		}
	}
	clashes := func(secret foreign.Secret) bool {
		return secret.Name != "" && i.Origin.Secrets[secret.Key] == "" && used[secret.Name+suffix]
	}
	for n := 2; slices.ContainsFunc(i.Secrets, clashes); n++ {
		suffix = fmt.Sprint("_", n)
	}
	return suffix, nil
}
