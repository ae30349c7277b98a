package api

import (
	"context"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"skillyard/internal/app/auditing"
	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/query"
	"skillyard/web/request"
)

// AuditEntry says who did what.
type AuditEntry struct {
	ID        string         `json:"id"`
	At        time.Time      `json:"at"`
	Kind      audit.Kind     `json:"kind"`
	Actor     string         `json:"actor"`
	ActorName string         `json:"actor_name"`
	Address   string         `json:"address"`
	Action    string         `json:"action"`
	Team      string         `json:"team,omitempty"`
	Target    string         `json:"target"`
	Before    map[string]any `json:"before,omitempty"`
	After     map[string]any `json:"after,omitempty"`
	Position  int64          `json:"position" doc:"Its place in the chain."`
	Hash      string         `json:"hash"`
}

// AuditCheck is what verifying the chain found.
type AuditCheck struct {
	OK            bool     `json:"ok"`
	Problems      []string `json:"problems" nullable:"false" doc:"The first hundred."`
	Entries       int64    `json:"entries"`
	SealedCalls   int64    `json:"sealed_calls"`
	UnsealedCalls int64    `json:"unsealed_calls" doc:"Calls of the last seconds, which the chain does not cover yet."`
	DroppedCalls  int64    `json:"dropped_calls" doc:"Calls that were sealed, and dropped at the end of their retention."`
}

// AuditHead is the chain's end.
type AuditHead struct {
	Head     string `json:"head" doc:"Keep this elsewhere, and give it to verify later."`
	Position int64  `json:"position"`
	Hash     string `json:"hash"`
}

// AuditFilter is the query that narrows the log.
type AuditFilter struct {
	Who    string `query:"who" doc:"A mail address, agent:7, system or anonymous."`
	Action string `query:"action" doc:"An action, or its start, such as agent."`
	Team   string `query:"team"`
	Target string `query:"target" doc:"A whole target, or its first word, such as a skill's name."`
	Kind   string `query:"kind" doc:"change, sign_in, refusal or export."`
	From   string `query:"from" doc:"The first day in UTC, such as 2026-10-01."`
	To     string `query:"to" doc:"The last day, which is included."`
}

func (a *API) mountAudit() {
	const tag = "Audit"
	route(a, op{"list-audit", http.MethodGet, "/audit", 0, tag, "Read the audit log, newest first"}, a.listAudit)
	route(a, op{"get-audit-entry", http.MethodGet, "/audit/entries/{id}", 0, tag, "Read one entry"},
		func(ctx context.Context, actor authz.Actor, in *IDPath) (AuditEntry, error) {
			line, err := a.app.Auditing.Entry(ctx, actor, in.number())
			return auditEntryOf(line), err
		})
	route(a, op{"verify-audit", http.MethodGet, "/audit/verify", 0, tag, "Check that no entry or sealed call was altered, removed or slipped in"}, a.verifyAudit)
	route(a, op{"export-audit-head", http.MethodGet, "/audit/head", 0, tag, "Export the chain's head"},
		func(ctx context.Context, actor authz.Actor, _ *struct{}) (AuditHead, error) {
			head, err := a.app.Auditing.ExportHead(ctx, actor)
			return AuditHead{Head: head.String(), Position: head.Position, Hash: hex.EncodeToString(head.Hash)}, err
		})
	register(a, auditFile(op{"export-audit", http.MethodGet, "/audit/export", 0, tag, "Export entries"}, "csv", "jsonl"), a.exportAudit)
	register(a, auditFile(op{"export-audit-calls", http.MethodGet, "/audit/calls", 0, tag, "Export all calls to a skill over a period"}, "pdf", "csv", "jsonl"), a.exportAuditCalls)
}

func auditFile(o op, formats ...string) huma.Operation {
	return o.file(each(formats, func(format string) string { return auditing.ContentTypes[format] })...)
}

type listAuditInput struct {
	Paged
	AuditFilter
}

func (a *API) listAudit(ctx context.Context, actor authz.Actor, in *listAuditInput) (List[AuditEntry], error) {
	page, err := a.app.Auditing.Log(ctx, actor, auditing.Filter(in.AuditFilter), in.page())
	return listOf(page, auditEntryOf), err
}

func auditEntryOf(l query.AuditLine) AuditEntry {
	return AuditEntry{
		ID: id(l.ID), At: l.At, Kind: audit.KindOf(l.Action), Actor: l.Actor, ActorName: l.ActorName, Address: l.Address, Action: l.Action,
		Team: l.Team, Target: l.Target, Before: l.Before, After: l.After, Position: l.Position, Hash: hex.EncodeToString(l.Hash),
	}
}

type verifyAuditInput struct {
	Head string `query:"head" doc:"A head that was exported earlier, which the chain must still pass through."`
}

func (a *API) verifyAudit(ctx context.Context, actor authz.Actor, in *verifyAuditInput) (AuditCheck, error) {
	r, err := a.app.Auditing.Verify(ctx, actor, in.Head)
	return AuditCheck{
		OK: len(r.Problems) == 0, Problems: r.Problems, Entries: r.Entries, SealedCalls: r.SealedCalls, UnsealedCalls: r.UnsealedCalls, DroppedCalls: r.DroppedCalls,
	}, err
}

type exportAuditInput struct {
	AuditFilter
	Format string `query:"format" default:"csv" doc:"csv or jsonl."`
}

func (a *API) exportAudit(ctx context.Context, actor authz.Actor, in *exportAuditInput) (*huma.StreamResponse, error) {
	return sendExport(a.app.Auditing.Export(ctx, actor, auditing.Filter(in.AuditFilter), in.Format))
}

type exportAuditCallsInput struct {
	Skill  string `query:"skill" doc:"The skill's name."`
	From   string `query:"from" doc:"The first day in UTC, such as 2026-10-01."`
	To     string `query:"to" doc:"The last day, which is included."`
	Format string `query:"format" default:"pdf" doc:"pdf, csv or jsonl."`
}

func (a *API) exportAuditCalls(ctx context.Context, actor authz.Actor, in *exportAuditCallsInput) (*huma.StreamResponse, error) {
	return sendExport(a.app.Auditing.ExportCalls(ctx, actor, auditing.CallsRequest(*in)))
}

// auditRefusal returns err, which it has audited if it is a refusal. The zero actor is a stranger.
func (a *API) auditRefusal(c echo.Context, actor authz.Actor, err error) error {
	if !core.IsRefusal(err) {
		return err
	}
	r := c.Request()
	actor.Address = request.Address(r)
	return a.app.RecordRefusal(r.Context(), actor, r.Method, request.AuditedPath(c), err)
}
