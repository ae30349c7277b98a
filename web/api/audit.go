package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// AuditEntry says who changed what.
type AuditEntry struct {
	ID      string         `json:"id"`
	At      time.Time      `json:"at"`
	Actor   string         `json:"actor"`
	Address string         `json:"address"`
	Action  string         `json:"action"`
	Team    string         `json:"team,omitempty"`
	Target  string         `json:"target"`
	Before  map[string]any `json:"before,omitempty"`
	After   map[string]any `json:"after,omitempty"`
}

func (a *API) mountAudit() {
	route(a, op{"list-audit", http.MethodGet, "/audit", 0, "Audit", "Read the audit log, newest first"}, a.listAudit)
}

type listAuditInput struct {
	Paged
	Action string `query:"action" doc:"An action, or its start, such as agent."`
	Team   string `query:"team"`
}

func (a *API) listAudit(ctx context.Context, actor authz.Actor, in *listAuditInput) (List[AuditEntry], error) {
	page, err := a.app.Accounts.AuditLog(ctx, actor, query.AuditFilter{Action: in.Action, Team: in.Team}, in.page())
	return listOf(page, func(l query.AuditLine) AuditEntry {
		return AuditEntry{ID: id(l.ID), At: l.At, Actor: l.Actor, Address: l.Address, Action: l.Action, Team: l.Team, Target: l.Target, Before: l.Before, After: l.After}
	}), err
}
