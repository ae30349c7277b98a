package subscription_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	"skillyard/internal/subscription"
	"skillyard/migrations"
)

func TestEarlierSkillsGetTheirCategoryAndKeepTheirSubscribers(t *testing.T) {
	database := dbtest.OpenAt(t, 9)
	tx := database.Read(t.Context())
	for _, statement := range []string{
		`INSERT INTO users (email, name, role, password_hash, created_at) VALUES ('a@example.com', 'A', '', '', now())`,
		`INSERT INTO teams (slug, name, created_at) VALUES ('a', 'A', now())`,
		`INSERT INTO bundles VALUES ('d', '')`,
		`INSERT INTO skills (name, name_key, team_id, owner_id, revision, created_at, updated_at) SELECT n, n, 1, 1, n, now(), now() FROM generate_series(1, 4) n`,
		`INSERT INTO skill_versions (skill_id, version, manifest, findings, readme, bundle_digest, published_by, created_at, status, rollout, canary_percent, promotion)
			SELECT skill, version, manifest::json, '[]', '', 'd', 1, now(), 'active', 'released', 0, 1 FROM (VALUES
			(1, '1.0.0', '{"category": "Text"}'), (1, '2.0.0', '{"category": "Later"}'),
			(2, '1.0.0', '{"description": "a\u0000b\ud83d", "category": "文本"}'), (3, '1.0.0', '{}')) v (skill, version, manifest)`,
		`UPDATE skills s SET current_version_id = v.id FROM skill_versions v WHERE v.skill_id = s.id AND v.version = '1.0.0'`,
		`INSERT INTO subscriptions VALUES (DEFAULT, 1, 1, '1.x', 'active', '', false, 'per_call', 20000, 1, '', 0, 0, NULL, now(), now())`,
	} {
		require.NoError(t, tx.Exec(statement).Error)
	}
	require.NoError(t, database.Migrate(t.Context(), migrations.Files))

	var skills []string
	require.NoError(t, tx.Raw(`SELECT category || '/' || visibility FROM skills ORDER BY id`).Scan(&skills).Error)
	require.Equal(t, []string{"Text/all", "文本/all", "/all", "/all"}, skills)
	sub, err := subscription.FindOpen(tx, 1, 1)
	require.NoError(t, err)
	require.Equal(t, "0.02 per call", sub.Price.Phrase())
	require.Equal(t, sub.ID, sub.RootID())
	require.Nil(t, sub.Ceiling)
}
