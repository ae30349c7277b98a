package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"skillyard/internal/app/privacy"
	"skillyard/internal/authz"
)

// Retention is how long payloads and call records are kept. Restricted data keeps hashes only.
type Retention struct {
	Public       int `json:"public_days"`
	Internal     int `json:"internal_days"`
	Confidential int `json:"confidential_days"`

	RecordMonths *int      `json:"record_months,omitempty" doc:"How long a month's call records outlast it: 4 to 120, or 0 for good. Left out, it stays as it is."`
	RecordsFrom  time.Time `json:"records_from,omitzero" required:"false" readOnly:"true" doc:"The records of calls begun before this have been dropped."`
}

// ErasureRequest is in the body, so that the id is in no address that a log would keep.
type ErasureRequest struct {
	UserID string `json:"user_id" doc:"The end user, as the calls named them."`
}

// Erasure is what an erasure found.
type Erasure struct {
	Calls int64 `json:"calls" doc:"How many calls had something to erase."`
}

// MarkedCall is the call whose result carried a mark.
type MarkedCall struct {
	CallID    string    `json:"call_id"`
	Timestamp time.Time `json:"timestamp"`
	Skill     string    `json:"skill"`
	Version   string    `json:"version"`
	Team      string    `json:"team"`
	Caller    string    `json:"caller"`
	CallerID  string    `json:"caller_id"`
}

type teamErasureInput struct {
	TeamPath
	Body ErasureRequest
}

type traceMarkInput struct {
	Body struct {
		Mark string `json:"mark" doc:"A result's metadata.mark."`
	}
}

type privacyLogInput struct {
	From string `query:"from" doc:"The first day, in UTC, such as 2026-10-01."`
	To   string `query:"to" doc:"The last day, which is included."`
}

func (a *API) mountPrivacy() {
	const tag = "Privacy"
	route(a, op{"get-retention", http.MethodGet, "/privacy/retention", 0, tag, "Read how long payloads and call records are kept"},
		func(ctx context.Context, actor authz.Actor, _ *struct{}) (Retention, error) {
			r, err := a.app.Privacy.Retention(ctx, actor)
			return Retention(r), err
		})
	route(a, op{"set-retention", http.MethodPut, "/privacy/retention", 0, tag, "Set how long payloads and call records are kept"},
		func(ctx context.Context, actor authz.Actor, in *struct{ Body Retention }) (Retention, error) {
			if err := a.app.Privacy.SetRetention(ctx, actor, privacy.Retention(in.Body)); err != nil {
				return Retention{}, err
			}
			r, err := a.app.Privacy.Retention(ctx, actor)
			return Retention(r), err
		})
	route(a, op{"erase-everywhere", http.MethodPost, "/privacy/erasures", 0, tag, "Erase an end user's payloads in every team"},
		func(ctx context.Context, actor authz.Actor, in *struct{ Body ErasureRequest }) (Erasure, error) {
			calls, err := a.app.Privacy.Erase(ctx, actor, "", in.Body.UserID)
			return Erasure{calls}, err
		})
	route(a, op{"erase-in-team", http.MethodPost, "/teams/{team}/erasures", 0, tag, "Erase an end user's payloads from a team's calls"},
		func(ctx context.Context, actor authz.Actor, in *teamErasureInput) (Erasure, error) {
			calls, err := a.app.Privacy.Erase(ctx, actor, in.Team, in.Body.UserID)
			return Erasure{calls}, err
		})
	route(a, op{"trace-mark", http.MethodPost, "/privacy/marks/trace", 0, tag, "Find the call whose result carried a mark"},
		func(ctx context.Context, actor authz.Actor, in *traceMarkInput) (MarkedCall, error) {
			c, err := a.app.Privacy.TraceMark(ctx, actor, in.Body.Mark)
			return MarkedCall{c.ID.String(), c.StartedAt.UTC(), c.Skill, c.Version, c.Team, c.Caller, c.CallerID}, err
		})
	log := op{"get-privacy-log", http.MethodGet, "/privacy/" + privacy.LogName, 0, tag, "Download the calls to restricted skills"}.file("text/csv")
	register(a, log, func(ctx context.Context, actor authz.Actor, in *privacyLogInput) (*huma.StreamResponse, error) {
		return sendExport(a.app.Privacy.Log(ctx, actor, in.From, in.To))
	})
}
