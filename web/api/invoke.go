package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/text"
	"skillyard/internal/webhook"
)

// InvokeRequest is a call to a skill.
type InvokeRequest struct {
	Input     json.RawMessage    `json:"input,omitempty" doc:"An object that fits the skill's input schema."`
	Version   string             `json:"version,omitempty" doc:"A version or a range, within the subscription's."`
	Team      string             `json:"team,omitempty" doc:"Who pays, for a person with several subscribed teams."`
	Async     bool               `json:"async,omitempty" doc:"Answer 202 at once, and run the call from the queue. Read its result from /calls/{id}."`
	Webhook   *CallWebhookTarget `json:"webhook,omitempty" doc:"With async: where to post the result."`
	Task      string             `json:"task,omitempty" doc:"The words that led to this call."`
	UserID    string             `json:"user_id,omitempty" doc:"The end user. Skills see only a hash."`
	Purpose   string             `json:"purpose,omitempty" doc:"Why the data is needed. A restricted skill requires it."`
	ConsentID string             `json:"consent_id,omitempty" doc:"The record of the person's consent. A restricted skill requires it."`
}

// CallWebhookTarget is where an async call's result is posted, in the format of Standard Webhooks.
type CallWebhookTarget struct {
	URL    string `json:"url"`
	Secret string `json:"secret" doc:"whsec_ and the base64 of 24 to 64 random bytes. It signs the message."`
}

const (
	headerIdempotencyKey = "Idempotency-Key"
	headerReplayed       = "Idempotent-Replayed"
)

func (a *API) mountInvoke() {
	direct[InvokeRequest, Result](a, op{"invoke", http.MethodPost, "/skills/{name}/invoke", http.StatusOK, "Calls", "Call a skill"}, echo.MIMEApplicationJSON, a.invoke, idempotencyKeyHeader())
}

func idempotencyKeyHeader() *huma.Param {
	return &huma.Param{Name: headerIdempotencyKey, In: "header", Schema: &huma.Schema{Type: huma.TypeString}, Description: "For 24 hours, the same key gets the first answer and no second charge."}
}

func (a *API) invoke(c echo.Context, actor authz.Actor) error {
	return serveInvoke(c, int64(a.settings.MaxCallSize), func(ctx context.Context, team, skill string, request gateway.Request) (*gateway.Result, error) {
		return a.app.Invoking.Invoke(ctx, actor, team, skill, request)
	})
}

// serveInvoke is the route on the server and on a device.
func serveInvoke(c echo.Context, limit int64, invoke func(ctx context.Context, team, skill string, request gateway.Request) (*gateway.Result, error)) error {
	r := c.Request()
	in, err := readInvoke(c, limit)
	if err != nil {
		return err
	}
	result, err := invoke(r.Context(), in.Team, c.Param("name"), gateway.Request{
		Version: in.Version, Input: in.Input, IdempotencyKey: r.Header.Get(headerIdempotencyKey),
		Task: in.Task, EndUser: in.UserID, Purpose: in.Purpose, ConsentID: in.ConsentID, Traceparent: r.Header.Get("Traceparent"),
		Async: in.Async, Webhook: (*webhook.Endpoint)(in.Webhook),
	})
	if err != nil {
		return err
	}
	if result.Replayed {
		c.Response().Header().Set(headerReplayed, "true")
	}
	if result.Err != nil {
		p := problemOf(result.Err)
		p.Metadata = new(metadataOf(result))
		return writeProblem(c, p)
	}
	if result.Outcome == gateway.Pending {
		c.Response().Header().Set(echo.HeaderLocation, Prefix+"/calls/"+result.CallID.String())
		return writeJSON(c, http.StatusAccepted, Accepted{Status: result.Status(), Metadata: metadataOf(result)})
	}
	return writeJSON(c, http.StatusOK, Result{Status: result.Status(), Data: result.Data, Metadata: metadataOf(result)})
}

func readInvoke(c echo.Context, limit int64) (in InvokeRequest, err error) {
	r := c.Request()
	if r.ContentLength > limit {
		return in, fault.TooBig("The request", limit)
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, r.Body, limit))
	if _, tooBig := errors.AsType[*http.MaxBytesError](err); tooBig {
		return in, err
	} else if err != nil {
		return in, fault.New(fault.InvalidRequest, "The request's body was cut off.")
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark))
	decoder := json.NewDecoder(bytes.NewReader(body))
	// Parameters put beside input by mistake must not run the skill with none.
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&in); err == nil && decoder.InputOffset() < int64(len(body)) {
		err = errors.New("there is more after the first value")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return in, fault.Field(wrong.Field, "The field %s must be a %s.", wrong.Field, wrong.Type)
	}
	if err != nil {
		return in, fault.New(fault.InvalidRequest, `The body must be JSON such as {"input": {…}}: %s.`, text.Clip(err.Error(), 200))
	}
	return in, nil
}
