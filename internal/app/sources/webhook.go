package sources

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strings"

	"skillyard/internal/fault"
)

// maxWebhookBytes is the most that GitHub sends.
const maxWebhookBytes = 25 << 20

// WebhookFailure says why every push to a source would be refused, or is empty.
func (s *Service) WebhookFailure(ctx context.Context, source Source) (string, error) {
	_, err := s.secrets(ctx, source.TeamID, source.Settings.WebhookSecret)
	if fault.Is(err, fault.Unavailable) {
		return fault.From(err).Message, nil
	}
	return "", err
}

// Wake makes a source due if the body bears its signature, as in GitHub's X-Hub-Signature-256.
// Nothing in the body is believed, so a replay costs only a look at the repository.
func (s *Service) Wake(ctx context.Context, id int64, signature string, body io.Reader) error {
	refusal := fault.New(fault.Unauthenticated, "X-Hub-Signature-256 does not match the webhook secret of a source at this address.")
	sent, err := hex.DecodeString(strings.TrimPrefix(signature, "sha256="))
	if err != nil || len(sent) != sha256.Size {
		return refusal
	}
	var source Source
	if err := s.DB.Read(ctx).Select("id", "team_id", "settings").Limit(1).Find(&source, "id = ?", id).Error; err != nil {
		return err
	}
	name := source.Settings.WebhookSecret
	secrets, err := s.secrets(ctx, source.TeamID, name)
	if err != nil && !fault.Is(err, fault.Unavailable) {
		return err
	}
	if secrets[name] == "" {
		return refusal
	}
	mac := hmac.New(sha256.New, []byte(secrets[name]))
	if _, err := io.Copy(mac, io.LimitReader(body, maxWebhookBytes)); err != nil || !hmac.Equal(sent, mac.Sum(nil)) {
		return refusal
	}
	return s.DB.Read(ctx).Model(&Source{ID: id}).Update("next_sync_at", s.Clock.Now()).Error
}
