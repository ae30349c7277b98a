package search

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"skillyard/internal/db"
)

// Passage is the text that stands for one version of a skill.
type Passage struct {
	SkillID       int64
	Version, Text string
}

func (e *Embedder) digest(p Passage) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(e.Model+"\x00"+p.Text)))
}

// Stored returns the vectors that the database has for these passages, by skill.
func (e *Embedder) Stored(tx db.Tx, passages []Passage) (map[int64]Vector, error) {
	digests, skills := make([]string, len(passages)), map[string]int64{}
	for i, p := range passages {
		digests[i] = e.digest(p)
		skills[digests[i]] = p.SkillID
	}
	var rows []struct {
		Digest string
		Vector []byte
	}
	if err := tx.Raw("SELECT digest, vector FROM search_vectors WHERE digest IN ?", digests).Scan(&rows).Error; err != nil {
		return nil, err
	}
	vectors := map[int64]Vector{}
	for _, row := range rows {
		vector := make(Vector, len(row.Vector)/4)
		if _, err := binary.Decode(row.Vector, binary.LittleEndian, []float32(vector)); err != nil {
			return nil, err
		}
		vectors[skills[row.Digest]] = vector
	}
	return vectors, nil
}

// EmbedAndStore asks the endpoint for these passages' vectors, and stores them for every replica.
// The vector of a passage that it refuses is nil.
func (e *Embedder) EmbedAndStore(ctx context.Context, database *db.DB, passages []Passage) ([]Vector, error) {
	texts := make([]string, len(passages))
	for i, p := range passages {
		texts[i] = p.Text
	}
	vectors, err := e.embedAccepted(ctx, texts)
	if err != nil {
		return nil, err
	}
	type row struct {
		SkillID         int64
		Version, Digest string
		Vector          []byte
	}
	var rows []row
	for i, p := range passages {
		if vectors[i] == nil {
			continue
		}
		encoded, err := binary.Append(nil, binary.LittleEndian, []float32(vectors[i]))
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{p.SkillID, p.Version, e.digest(p), encoded})
	}
	return vectors, execWithJSON(database.Read(ctx), `
		INSERT INTO search_vectors SELECT "SkillID", "Version", "Digest", decode("Vector", 'base64')
		FROM jsonb_to_recordset(?::jsonb) AS given ("SkillID" bigint, "Version" text, "Digest" text, "Vector" text)
		JOIN skills ON skills.id = "SkillID" ORDER BY 1
		ON CONFLICT (skill_id, version) DO UPDATE SET digest = excluded.digest, vector = excluded.vector`, rows)
}
