package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"skillyard/internal/app/deferring"
	"skillyard/internal/app/history"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// PendingCall is where a call that has not ended stands.
type PendingCall struct {
	State     string    `json:"state" enum:"queued,running,waiting"`
	WaitsFor  string    `json:"waits_for,omitempty" doc:"A sentence, while it is waiting."`
	Held      string    `json:"held" doc:"The most that it can cost."`
	ExpiresAt time.Time `json:"expires_at" doc:"When it ends uncharged, if it is still queued or waiting then."`
}

// CallWebhook is how the posting of a call's result has gone.
type CallWebhook struct {
	Status  string `json:"status" enum:"waiting,sending,delivered,failed"`
	Tries   int    `json:"tries"`
	LastTry string `json:"last_try,omitempty" doc:"What the last try met, such as 200 OK."`
}

// CallbackAnswer is how a skill finishes a call that it answered with pending.
type CallbackAnswer struct {
	TaskID  string          `json:"task_id,omitempty" doc:"If given, it must be the one that the skill answered with."`
	Status  string          `json:"status" enum:"success,error"`
	Data    json.RawMessage `json:"data,omitempty" doc:"With success. It must fit the output schema."`
	Units   *int64          `json:"units,omitempty" doc:"The count to charge for."`
	Code    string          `json:"error_code,omitempty" doc:"With error."`
	Message string          `json:"error_message,omitempty"`
}

func (a *API) mountPendingCalls() {
	const tag = "Calls"
	route(a, op{"cancel-call", http.MethodPost, "/calls/{id}/cancel", http.StatusOK, tag, "Cancel a pending call"}, a.cancelCall)

	document := a.huma.OpenAPI()
	content := func(t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{echo.MIMEApplicationJSON: {Schema: document.Components.Schemas.Schema(t, true, "")}}
	}
	invoke := document.Paths[Prefix+"/skills/{name}/invoke"].Post
	invoke.Responses["202"] = &huma.Response{Description: "Pending: read the result from /calls/{id}", Content: content(reflect.TypeFor[Accepted]())}

	// Not by direct, since its bearer is no person or agent.
	callback := op{"finish-call", http.MethodPost, "/calls/{id}/callback", http.StatusNoContent, tag, "Finish a pending call, as its skill"}.huma()
	callback.Description = "The bearer token is the one that the skill got with the call. It works once."
	callback.Parameters = []*huma.Param{{Name: "id", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
	callback.RequestBody = &huma.RequestBody{Required: true, Content: content(reflect.TypeFor[CallbackAnswer]())}
	callback.Responses = map[string]*huma.Response{"204": {Description: "Taken"}, "default": {Description: "Error", Content: content(reflect.TypeFor[Problem]())}}
	document.AddOperation(&callback)
	a.echo.POST(Prefix+"/calls/:id/callback", a.finishCall)
}

func (a *API) cancelCall(ctx context.Context, actor authz.Actor, in *IDPath) (Call, error) {
	if err := a.app.Deferring.Cancel(ctx, actor, in.ID); err != nil {
		return Call{}, err
	}
	return a.getCall(ctx, actor, in)
}

func (a *API) finishCall(c echo.Context) error {
	r := c.Request()
	_, token, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " ")
	err := a.app.Deferring.Callback(r.Context(), c.Param("id"), strings.TrimSpace(token), func() (deferring.Answer, error) {
		return readAnswer(http.MaxBytesReader(c.Response().Writer, r.Body, int64(a.settings.MaxCallSize)))
	})
	if err != nil {
		a.WriteError(err, c)
		return nil
	}
	return c.NoContent(http.StatusNoContent)
}

func readAnswer(r io.Reader) (deferring.Answer, error) {
	body, err := io.ReadAll(r)
	if _, tooBig := errors.AsType[*http.MaxBytesError](err); tooBig {
		return deferring.Answer{}, err
	}
	var in struct {
		CallbackAnswer
		// A number is taken as it is in a skill's 202.
		TaskID any `json:"task_id"`
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark))
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	// A misspelt units would otherwise be charged as one.
	decoder.DisallowUnknownFields()
	if err == nil {
		err = decoder.Decode(&in)
	}
	if err == nil && decoder.InputOffset() < int64(len(body)) {
		err = errors.New("there is more after the first value")
	}
	if err != nil {
		return deferring.Answer{}, fault.New(fault.InvalidRequest, `The body must be JSON such as {"status": "success", "data": {…}}: %s.`, text.Clip(err.Error(), 200))
	}
	answer := deferring.Answer(in.CallbackAnswer)
	if answer.TaskID, _ = in.TaskID.(string); answer.TaskID == "" {
		number, _ := in.TaskID.(json.Number)
		answer.TaskID = number.String()
	}
	return answer, nil
}

func pendingOf(c history.Call) (pending *PendingCall, hook *CallWebhook) {
	if open := c.Open; open != nil {
		pending = &PendingCall{State: string(open.State), WaitsFor: open.WaitsFor, Held: open.Held.String(), ExpiresAt: open.ExpiresAt.UTC()}
	}
	if c.Webhook != nil {
		hook = &CallWebhook{Status: c.Webhook.Status, Tries: c.Webhook.Tries, LastTry: c.Webhook.LastTry}
	}
	return pending, hook
}
