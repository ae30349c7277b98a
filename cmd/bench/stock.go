package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/jackc/pgx/v5"

	"skillyard/internal/db"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
)

const (
	stockWords      = 50_000
	stockTeams      = 100
	stockCategories = 20
)

// stock makes up skills whose words follow Zipf's law, as those of real text do.
type stock struct {
	random *rand.Rand
	zipf   *rand.Zipf
	words  []string
	names  []string
}

func newStock() *stock {
	s := &stock{random: rand.New(rand.NewPCG(1, 2)), words: make([]string, stockWords)}
	s.zipf = rand.NewZipf(s.random, 1.1, 10, stockWords-1)
	for i := range s.words {
		for range 4 + s.random.IntN(7) {
			s.words[i] += string('a' + s.random.Int32N(26))
		}
	}
	return s
}

func (s *stock) pick(count int) []string {
	picked := make([]string, count)
	for i := range picked {
		picked[i] = s.words[s.zipf.Uint64()]
	}
	return picked
}

func (s *stock) phrase(words int) string { return strings.Join(s.pick(words), " ") }

// query has one to twelve words, the last of them mistyped.
func (s *stock) query(n int) string { return s.phrase(1+n%12) + "x" }

func (s *stock) manifest(m manifest.Manifest) manifest.Manifest {
	m.Name = fmt.Sprintf("%s_%d", strings.Join(s.pick(2), "_"), len(s.names))
	m.Description, m.Category, m.Tags = s.phrase(15), s.words[s.random.IntN(stockCategories)], s.pick(3)
	m.Price.Each = money.Amount(s.random.IntN(4)*s.random.IntN(50)) * money.Cent
	m.InputSchema = fmt.Appendf(nil, `{"type":"object","properties":{"message":{"type":"string","description":%q},"detail":{"type":"string","description":%q}}}`,
		s.phrase(15), s.phrase(15))
	s.names = append(s.names, m.Name)
	return m
}

// growTo adds copies of the first skill, each with words of its own, until there are size of them.
func (s *stock) growTo(ctx context.Context, database *db.DB, size int) error {
	var model manifest.Manifest
	if err := database.Pool.QueryRow(ctx, "SELECT manifest FROM skill_versions WHERE id = 1").Scan(&model); err != nil {
		return err
	}
	if _, err := database.Pool.Exec(ctx, "CREATE UNLOGGED TABLE stock (name text, name_key text, team text, manifest json)"); err != nil {
		return err
	}
	_, err := database.Pool.CopyFrom(ctx, pgx.Identifier{"stock"}, []string{"name", "name_key", "team", "manifest"},
		pgx.CopyFromSlice(size-len(s.names), func(i int) ([]any, error) {
			m := s.manifest(model)
			encoded, err := json.Marshal(m)
			return []any{m.Name, manifest.NameKey(m.Name), fmt.Sprint("team-", i%stockTeams), encoded}, err
		}))
	if err != nil {
		return err
	}
	return database.Change(ctx, func(tx db.Tx) error { return tx.Exec(shelveStock).Error })
}

const shelveStock = `
	INSERT INTO teams (slug, name, created_at) SELECT DISTINCT team, team, now() FROM stock ON CONFLICT DO NOTHING;
	INSERT INTO skills (name, name_key, team_id, owner_id, revision, created_at, updated_at)
		SELECT stock.name, stock.name_key, teams.id, model.owner_id, nextval('catalog_revision'), now(), now() - random() * interval '1 year'
		FROM stock JOIN teams ON teams.slug = stock.team JOIN skills model ON model.id = 1;
	ANALYZE stock, skills;
	INSERT INTO skill_versions (skill_id, version, manifest, findings, readme, bundle_digest, published_by, created_at, status, rollout, canary_percent, promotion, released_at)
		SELECT skills.id, m.version, stock.manifest, m.findings, m.readme, m.bundle_digest, m.published_by, now(), m.status, m.rollout, 0, m.promotion, now()
		FROM stock JOIN skills USING (name_key) JOIN skill_versions m ON m.id = 1;
	UPDATE skills SET current_version_id = v.id FROM skill_versions v WHERE v.skill_id = skills.id AND current_version_id IS NULL;
	DROP TABLE stock;
	ANALYZE skills, skill_versions, teams`
