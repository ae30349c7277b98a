package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/closing"
	"skillyard/internal/authz"
	"skillyard/internal/ledger"
	"skillyard/internal/query"
)

// Correction is a refund or an adjustment.
type Correction struct {
	ID            string                `json:"id"`
	Kind          ledger.CorrectionKind `json:"kind" enum:"call_refund,span_refund,adjustment"`
	Cost          string                `json:"cost" doc:"What it added to costs, so a refund's is negative."`
	Calls         int64                 `json:"calls"`
	Reason        string                `json:"reason"`
	Team          string                `json:"team,omitempty" doc:"If it changed the costs of just one."`
	Skill         string                `json:"skill,omitempty"`
	CallID        string                `json:"call_id,omitempty"`
	Since         time.Time             `json:"since,omitzero"`
	Until         time.Time             `json:"until,omitzero"`
	Month         string                `json:"month,omitempty" doc:"Where its first entry landed."`
	CorrectsMonth string                `json:"corrects_month,omitempty" doc:"The closed month that it is about."`
	Finished      bool                  `json:"finished"`
	CreatedBy     string                `json:"created_by"`
	CreatedAt     time.Time             `json:"created_at"`
}

// RefundPreview is what refunding a span would do.
type RefundPreview struct {
	Calls           int64               `json:"calls"`
	Amount          string              `json:"amount"`
	InClosedMonths  int64               `json:"in_closed_months" doc:"Calls whose refunds would land in the open month."`
	AlreadyRefunded int64               `json:"already_refunded" doc:"Calls that are left out."`
	Teams           []RefundPreviewTeam `json:"teams" nullable:"false"`
}

// RefundPreviewTeam is what one team would get back from one provider.
type RefundPreviewTeam struct {
	Team         string `json:"team"`
	ProviderTeam string `json:"provider_team"`
	Calls        int64  `json:"calls"`
	Amount       string `json:"amount"`
}

// CallRefund says that a call's cost was given back.
type CallRefund struct {
	Amount        string    `json:"amount"`
	Reason        string    `json:"reason"`
	Month         string    `json:"month"`
	CorrectsMonth string    `json:"corrects_month,omitempty"`
	CreatedAt     time.Time `json:"created_at"`
}

// CorrectionKey is the header that makes a correction safe to send again.
type CorrectionKey struct {
	Key string `header:"Idempotency-Key" doc:"A repeat with the same key returns the first correction."`
}

func (a *API) mountCorrections() {
	route(a, op{"refund-call", http.MethodPost, "/calls/{id}/refund", http.StatusCreated, billingTag, "Refund a call"}, a.refundCall)
	route(a, op{"preview-refunds", http.MethodGet, "/skills/{name}/refunds/preview", 0, billingTag, "See what refunding a span would do"}, a.previewRefunds)
	route(a, op{"refund-span", http.MethodPost, "/skills/{name}/refunds", http.StatusCreated, billingTag, "Refund all calls to a skill in a span"}, a.refundSpan)
	route(a, op{"adjust", http.MethodPost, "/teams/{team}/adjustments", http.StatusCreated, billingTag, "Adjust a team's costs"}, a.adjust)
	route(a, op{"list-corrections", http.MethodGet, "/billing/corrections", 0, billingTag, "List refunds and adjustments"}, a.listCorrections)
}

type refundCallInput struct {
	IDPath
	CorrectionKey
	Body struct {
		Reason string `json:"reason"`
	}
}

func (a *API) refundCall(ctx context.Context, actor authz.Actor, in *refundCallInput) (Correction, error) {
	c, err := a.app.Closing.RefundCall(ctx, actor, in.ID, closing.Why{Reason: in.Body.Reason, IdempotencyKey: in.Key})
	return correctionOf(c), err
}

type previewRefundsInput struct {
	SkillPath
	Since string `query:"since" doc:"An RFC 3339 time. One without an offset is in the billing zone."`
	Until string `query:"until" doc:"Calls that began at this time or later are left out."`
}

func (a *API) previewRefunds(ctx context.Context, actor authz.Actor, in *previewRefundsInput) (RefundPreview, error) {
	p, err := a.app.Closing.PreviewRefund(ctx, actor, closing.SpanForm{Skill: in.Name, Since: in.Since, Until: in.Until})
	return RefundPreview{p.Calls, p.Amount.String(), p.Late, p.Refunded, each(p.Teams, func(r query.Refundable) RefundPreviewTeam {
		return RefundPreviewTeam{r.Team, r.Provider, r.Calls, r.Amount.String()}
	})}, err
}

type refundSpanInput struct {
	SkillPath
	CorrectionKey
	Body struct {
		Since  string `json:"since" example:"2026-11-30T14:00:00Z"`
		Until  string `json:"until" example:"2026-11-30T15:30:00Z"`
		Reason string `json:"reason"`
	}
}

func (a *API) refundSpan(ctx context.Context, actor authz.Actor, in *refundSpanInput) (Correction, error) {
	c, err := a.app.Closing.RefundSpan(ctx, actor, closing.SpanForm{Skill: in.Name, Since: in.Body.Since, Until: in.Body.Until},
		closing.Why{Reason: in.Body.Reason, IdempotencyKey: in.Key})
	return correctionOf(c), err
}

type adjustInput struct {
	TeamPath
	CorrectionKey
	Body struct {
		Direction string `json:"direction" doc:"up adds to the team's costs, and down takes from them."`
		Amount    string `json:"amount" example:"12.50"`
		Reason    string `json:"reason"`
		Month     string `json:"month,omitempty" doc:"The month that it is about, if not this one."`
	}
}

func (a *API) adjust(ctx context.Context, actor authz.Actor, in *adjustInput) (Correction, error) {
	c, err := a.app.Closing.Adjust(ctx, actor, in.Team, closing.AdjustmentForm{
		Why: closing.Why{Reason: in.Body.Reason, IdempotencyKey: in.Key}, Direction: in.Body.Direction, Amount: in.Body.Amount, Month: in.Body.Month,
	})
	return correctionOf(c), err
}

func (a *API) listCorrections(ctx context.Context, actor authz.Actor, in *Paged) (List[Correction], error) {
	page, err := a.app.Closing.Corrections(ctx, actor, in.page())
	return listOf(page, correctionOf), err
}

func correctionOf(c query.Correction) Correction {
	out := Correction{
		ID: id(c.ID), Kind: c.Kind, Cost: c.Cost.String(), Calls: c.Calls, Reason: c.Reason, Skill: c.Skill, Month: c.Month,
		CorrectsMonth: c.Corrects, Finished: c.NextCall == nil, CreatedBy: c.UserName, CreatedAt: c.CreatedAt.UTC(),
	}
	if c.Teams == 1 {
		out.Team = c.Team
	}
	if c.CallID != nil {
		out.CallID = c.CallID.String()
	}
	if c.Kind == ledger.SpanRefund {
		out.Since, out.Until = c.Since.UTC(), c.Until.UTC()
	}
	return out
}

func callRefundOf(r *query.CallRefund) *CallRefund {
	if r == nil {
		return nil
	}
	return &CallRefund{r.Amount.String(), r.Reason, r.Month, r.Corrects, r.At.UTC()}
}
