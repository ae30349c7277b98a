package python

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/text"
)

const (
	maxVerdictBytes = 64 << 10
	maxCode         = 64
	maxMessage      = 2000
)

// verdict is the harness's account of how the skill ended.
type verdict struct {
	Outcome gateway.Outcome `json:"outcome"`
	Code    string          `json:"code"`
	Message string          `json:"message"`
	Units   *int64          `json:"units"`
	TaskID  string          `json:"task_id"`
	Alone   bool            `json:"alone"`
	// Child is the number of another skill's failure that the skill did not catch, or zero.
	Child int `json:"child"`
}

func readVerdict(header frameHeader, channel io.Reader) (v verdict, err error) {
	body, err := header.read(channel, verdictFrame, maxVerdictBytes)
	if err != nil && !errors.Is(err, errFrameTooLarge) {
		return v, err
	}
	if json.Unmarshal(body, &v) != nil || v.Units != nil && *v.Units < 0 {
		return v, errGarbled
	}
	return v, nil
}

func (v verdict) reply() (gateway.Reply, error) {
	message := text.Clip(v.Message, maxMessage)
	switch v.Outcome {
	case gateway.Succeeded:
		return gateway.Reply{Outcome: gateway.Succeeded, Units: v.Units}, nil
	case gateway.Pending:
		return gateway.Reply{Outcome: gateway.Pending, TaskID: v.TaskID}, nil
	case gateway.Refused:
		code := cmp.Or(text.Clip(strings.TrimSpace(v.Code), maxCode), "REFUSED")
		return gateway.Reply{Outcome: gateway.Refused, Err: fault.Refusal(code, cmp.Or(message, "The skill refused the call."))}, nil
	case gateway.Failed:
		return failed("%s", message), nil
	default:
		return gateway.Reply{}, errGarbled
	}
}

func failed(format string, args ...any) gateway.Reply {
	return gateway.Reply{Outcome: gateway.Failed, Err: fault.New(fault.SkillFailed, format, args...)}
}
