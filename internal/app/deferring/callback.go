package deferring

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/async"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/text"
)

const (
	maxCode    = 64
	maxMessage = 4000
)

// Answer is how a skill finishes a call that it answered "pending". Its JSON form is stored, sealed.
type Answer struct {
	// TaskID may be left out. If it is given, it must be the one that the skill named.
	TaskID string `json:"task_id,omitempty"`
	// Status is "success", with Data, or "error", with Code and Message.
	Status  string          `json:"status"`
	Data    json.RawMessage `json:"data,omitempty"`
	Units   *int64          `json:"units,omitempty"`
	Code    string          `json:"error_code,omitempty"`
	Message string          `json:"error_message,omitempty"`
}

func (a *Answer) check() (err error) {
	switch {
	case a.Status != "success" && a.Status != "error":
		return fault.Field("status", `The status is "success", with data, or "error", with error_code and error_message.`)
	case a.Units != nil && *a.Units < 0:
		return fault.Field("units", "The count of units cannot be negative.")
	case a.Status == "success" && len(a.Data) == 0:
		return fault.Field("data", "A success needs its data.")
	case a.Status == "success":
		return nil
	}
	if a.Code, err = text.Required("error_code", a.Code, maxCode); err != nil {
		return err
	}
	a.Data, a.Message = nil, text.Clip(a.Message, maxMessage)
	return nil
}

func (a Answer) reply() gateway.Reply {
	if a.Status == "success" {
		return gateway.Reply{Outcome: gateway.Succeeded, Data: a.Data, Units: a.Units}
	}
	if a.Message == "" {
		a.Message = "The skill gave no reason."
	}
	return gateway.Reply{Outcome: gateway.Refused, Err: fault.Refusal(a.Code, a.Message)}
}

// A wrong token, a used one and a call that is over all get this, so that it says nothing of which calls exist.
func badCallback() error {
	return fault.New(fault.Unauthenticated, "That callback token is not valid for this call. It works once, and only until the call is cancelled or expires.")
}

func (s *Service) opens(call async.Call, token string) bool {
	return subtle.ConstantTimeCompare(call.CallbackHash, hashToken(token)) == 1 && !call.Over() && s.overdue(call, 0) == ""
}

// Callback finishes a call with its skill's answer. The token is the only credential, and works once.
// read is called only for the token's holder. An answer that is refused does not use the token up.
func (s *Service) Callback(ctx context.Context, id, token string, read func() (Answer, error)) error {
	callID, _ := uuid.Parse(id)
	call, err := async.Find(s.DB.Read(ctx), callID)
	if fault.Is(err, fault.NotFound) || err == nil && !s.opens(call, token) {
		return badCallback()
	} else if err != nil {
		return err
	}
	answer, err := read()
	if err != nil {
		return err
	}
	if err := answer.check(); err != nil {
		return err
	}
	if err := s.checkTask(ctx, call, answer.TaskID); err != nil {
		return err
	}
	sealed, err := s.seal(answerPart, call.TeamID, call.ID, answer)
	if err != nil {
		return err
	}
	err = s.QuietChange(ctx, authz.System(), func(ch *core.Change) error {
		call, err := async.Lock(ch.Tx, callID)
		if fault.Is(err, fault.NotFound) || err == nil && !s.opens(call, token) {
			return badCallback()
		} else if err != nil {
			return err
		}
		if err := call.Answer(ch.Tx, sealed); err != nil {
			return err
		}
		return s.Wake(ch, callID)
	})
	if err != nil {
		return err
	}
	// The answer is safe now, and has a job. This only spares the caller the wait for it.
	if err := s.Advance(context.WithoutCancel(ctx), callID); !errors.As(err, new(noRoom)) {
		s.report(callID, err)
	}
	return nil
}

// checkTask passes an answer that comes before the skill's "pending" has been stored.
func (s *Service) checkTask(ctx context.Context, call async.Call, taskID string) error {
	if taskID == "" {
		return nil
	}
	payloads, err := async.PayloadsOf(s.DB.Read(ctx), call.ID)
	if err != nil || payloads.Sealed == nil {
		return err
	}
	var parked gateway.Parked
	if err := s.unseal(requestPart, call.TeamID, call.ID, payloads.Sealed, &parked); err != nil {
		return err
	}
	if parked.TaskID != "" && parked.TaskID != taskID {
		return fault.Field("task_id", "This call waits for another task. Send the task_id that the skill answered with.")
	}
	return nil
}
