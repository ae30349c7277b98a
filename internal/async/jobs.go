package async

import "github.com/google/uuid"

// TurnJob asks for a queued call's next turn. A spare one does nothing.
type TurnJob struct {
	CallID uuid.UUID `json:"call_id"`
}

// Kind implements queue.Job.
func (TurnJob) Kind() string { return "call.turn" }

// Prompt implements queue.PromptJob.
func (TurnJob) Prompt() {}

// WebhookJob sends a call's ending to its webhook.
type WebhookJob struct {
	CallID uuid.UUID `json:"call_id"`
}

// Kind implements queue.Job.
func (WebhookJob) Kind() string { return "call.webhook" }

// Slow implements queue.SlowJob.
func (WebhookJob) Slow() {}
