package deferring

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"skillyard/internal/async"
	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/text"
	"skillyard/internal/webhook"
)

const (
	maxWebhookURL = 2000
	// The lengths of key that Standard Webhooks allows, in bytes.
	minSecret, maxSecret = 24, 64
	// maxWebhookTries is as many as the queue's back-off fits into the day for which a result is kept.
	maxWebhookTries = 13
	webhooksKept    = 7 * 24 * time.Hour
)

func (s *Service) checkWebhook(endpoint *webhook.Endpoint) (err error) {
	if endpoint.URL, err = text.Required("webhook/url", endpoint.URL, maxWebhookURL); err != nil {
		return err
	}
	if _, err := s.config.Sender.Check(endpoint.URL); err != nil {
		return fault.Field("webhook/url", "Nothing can be sent to the webhook's url: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	endpoint.Secret = strings.TrimSpace(endpoint.Secret)
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(endpoint.Secret, "whsec_"))
	if err != nil || len(key) < minSecret || len(key) > maxSecret {
		return fault.Field("webhook/secret", `The webhook's secret is whsec_ and the base64 of %d to %d random bytes, such as "whsec_$(openssl rand -base64 32)" gives.`, minSecret, maxSecret)
	}
	return nil
}

// message is what a webhook gets. Data is a call's result, with the API's names.
type message struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      struct {
		Status   string          `json:"status"`
		Data     json.RawMessage `json:"data,omitempty"`
		Code     fault.Code      `json:"error_code,omitempty"`
		Message  string          `json:"error_message,omitempty"`
		Details  []fault.Detail  `json:"details,omitempty"`
		Metadata struct {
			CallID  string `json:"call_id"`
			TraceID string `json:"trace_id"`
			Skill   string `json:"skill"`
			Version string `json:"version"`
			Units   int64  `json:"units"`
			Cost    string `json:"cost"`
			Mark    string `json:"mark,omitempty"`
		} `json:"metadata"`
	} `json:"data"`
}

func messageOf(r *gateway.Result, endedAt time.Time) ([]byte, error) {
	m := message{Type: "call.ended", Timestamp: endedAt.UTC()}
	m.Data.Status, m.Data.Data = r.Status(), r.Data
	if r.Err != nil {
		m.Data.Code, m.Data.Message, m.Data.Details = r.Err.Code, r.Err.Message, r.Err.Details
	}
	about := &m.Data.Metadata
	about.CallID, about.TraceID, about.Skill, about.Version = r.CallID.String(), r.TraceID, r.Skill, r.Version
	about.Units, about.Cost, about.Mark = r.Units, r.Cost.String(), r.Mark
	return json.Marshal(m)
}

// Deliver makes one try at a call's webhook. It reads the result afresh, so one that was erased is not sent.
func (s *Service) Deliver(ctx context.Context, job async.WebhookJob) error {
	hook, err := async.WebhookOf(s.DB.Read(ctx), job.CallID)
	if err != nil || hook == nil || hook.Status != async.WebhookSending {
		return err
	}
	sent, err := s.send(ctx, hook)
	if err != nil {
		return err
	}
	status := async.WebhookSending
	if sent.Delivered {
		status = async.WebhookDelivered
	} else if sent.Final || hook.Tries+1 >= maxWebhookTries {
		status = async.WebhookFailed
	}
	if err := async.RecordTry(s.DB.Read(context.WithoutCancel(ctx)), job.CallID, status, sent.Words); err != nil || status != async.WebhookSending {
		return err
	}
	return errors.New(sent.Words)
}

func (s *Service) send(ctx context.Context, hook *async.Webhook) (webhook.Result, error) {
	result, err := s.keptResult(ctx, hook.TeamID, hook.CallID)
	if err != nil {
		return webhook.Result{}, err
	}
	if result == nil {
		return webhook.Result{Final: true, Words: "not sent: the result was erased, or is older than " + calls.KeyLifetime.String()}, nil
	}
	var endpoint webhook.Endpoint
	if err := s.unseal(webhookPart, hook.TeamID, hook.CallID, hook.Sealed, &endpoint); err != nil {
		return webhook.Result{}, err
	}
	body, err := messageOf(result, *hook.EndedAt)
	if err != nil {
		return webhook.Result{}, err
	}
	return s.config.Sender.Send(ctx, endpoint, "call_"+hook.CallID.String(), s.Clock.Now(), body), nil
}

// DeleteOldWebhooks forgets how the webhooks of calls that ended a week ago went.
func (s *Service) DeleteOldWebhooks(ctx context.Context) error {
	return async.DeleteWebhooks(s.DB.Read(ctx), s.Clock.Now().Add(-webhooksKept))
}
