package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	"skillyard/migrations"
)

func TestSkillsFromAnEarlierReleaseGetTheirTimeOfListing(t *testing.T) {
	database := dbtest.OpenAt(t, 9)
	tx := database.Read(t.Context())
	require.NoError(t, tx.Exec(`
		ALTER TABLE skills DROP CONSTRAINT skills_owner_id_fkey;
		ALTER TABLE skill_versions DROP CONSTRAINT skill_versions_published_by_fkey, DROP CONSTRAINT skill_versions_bundle_digest_fkey;
		INSERT INTO teams (slug, name, created_at) VALUES ('a', 'A', now());
		INSERT INTO skills (name, name_key, team_id, owner_id, curation, revision, created_at, updated_at)
		SELECT name, name, 1, 1, curation, 1, now(), now()
		FROM (VALUES ('plain', 'approved'), ('reviewed', 'approved'), ('waiting', 'in_review'), ('draft', 'approved')) s(name, curation);
		INSERT INTO skill_versions (skill_id, version, manifest, findings, readme, bundle_digest, published_by, created_at, status, rollout, canary_percent, promotion)
		SELECT id, '1.0.0', '{}', '[]', '', '', 1, '2026-03-01 12:00Z', CASE name WHEN 'draft' THEN name ELSE 'active' END, 'released', 0, 0 FROM skills;
		INSERT INTO audit_entries (at, actor, actor_name, address, action, target, after)
		VALUES ('2026-03-02 12:00Z', '', '', '', 'skill.curate', 'reviewed', '{"verdict": "rejected"}'),
			('2026-03-05 12:00Z', '', '', '', 'skill.curate', 'reviewed', '{"verdict": "approved"}')`).Error)
	require.NoError(t, database.Migrate(t.Context(), migrations.Files))
	var listed []string
	require.NoError(t, tx.Raw("SELECT concat_ws(' ', name, (listed_at AT TIME ZONE 'UTC')::date) FROM skills ORDER BY name").Scan(&listed).Error)
	require.Equal(t, []string{"draft", "plain 2026-03-01", "reviewed 2026-03-05", "waiting"}, listed)
}
