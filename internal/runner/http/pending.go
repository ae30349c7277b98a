package httpskill

import (
	"bytes"
	"encoding/json"
	"net/http"

	"skillyard/internal/gateway"
)

func offerCallback(header http.Header, later *gateway.Later) {
	if later != nil {
		header["Skill-Callback-Url"], header["Skill-Callback-Token"] = []string{later.CallbackURL}, []string{later.CallbackToken}
	}
}

// pending reads the 202 of a skill whose manifest lets it answer later. Any other skill's 202 is data.
func pending(body []byte) gateway.Reply {
	var answer struct {
		TaskID any `json:"task_id"`
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, byteOrderMark)))
	decoder.UseNumber()
	_ = decoder.Decode(&answer) // What is not JSON has no task_id.
	taskID, _ := answer.TaskID.(string)
	if number, ok := answer.TaskID.(json.Number); ok {
		taskID = number.String()
	}
	return gateway.Reply{Outcome: gateway.Pending, TaskID: taskID}
}
