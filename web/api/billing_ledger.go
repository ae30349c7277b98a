package api

import (
	"context"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/app/billing"
	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// LedgerLine is one movement of money.
type LedgerLine struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Day      string    `json:"day" doc:"The date that it counts on, in the billing zone."`
	Kind     string    `json:"kind" enum:"grant,allowance,expiry,charge,refund,debit,credit,earning,earning_refund"`
	Amount   string    `json:"amount" doc:"Negative when money left, except in a list of costs alone, where a charge is positive."`
	Team     string    `json:"team"`
	Provider string    `json:"provider_team,omitempty"`
	By       string    `json:"by,omitempty"`
	Memo     string    `json:"memo,omitempty"`
	Corrects string    `json:"corrects,omitempty" doc:"The closed month that a late correction is about."`
	CallID   string    `json:"call_id,omitempty"`
	Skill    string    `json:"skill,omitempty"`
	Version  string    `json:"version,omitempty"`
	Units    int64     `json:"units,omitempty"`
}

// LedgerLines is a page of lines, newest first. The total covers all pages.
type LedgerLines struct {
	ReportPeriod
	List[LedgerLine]
	Total string `json:"total"`
}

// LedgerQuery picks ledger lines.
type LedgerQuery struct {
	Paged
	Month        string `query:"month" example:"2026-12" doc:"The current month if left out."`
	Day          string `query:"day" example:"2026-12-31" doc:"Wins over month."`
	Kind         string `query:"kind" doc:"A kind of entry, or one of the groups cost, calls, adjustment, funds, granted, earning and net."`
	Payer        string `query:"team" doc:"The team that paid."`
	Provider     string `query:"provider_team" doc:"The team that earned."`
	Skill        string `query:"skill"`
	Caller       string `query:"caller" example:"agent:7"`
	Subscription string `query:"subscription" example:"7" doc:"The id of the subscription that paid."`
	CostCentre   string `query:"cost_centre" doc:"A code, or (none)."`
	Corrects     string `query:"corrects" doc:"A closed month, or none."`
}

func (a *API) listLedger(ctx context.Context, actor authz.Actor, in *LedgerQuery) (LedgerLines, error) {
	return a.listTeamLedger(ctx, actor, &teamLedgerInput{LedgerQuery: *in})
}

type teamLedgerInput struct {
	TeamPath
	LedgerQuery
}

func (a *API) listTeamLedger(ctx context.Context, actor authz.Actor, in *teamLedgerInput) (LedgerLines, error) {
	lines, err := a.app.Billing.Lines(ctx, actor, in.Team, billing.LineFilter{
		Month: in.Month, Day: in.Day, Kind: in.Kind, Team: in.Payer, Provider: in.Provider,
		Skill: in.Skill, Caller: in.Caller, Subscription: in.Subscription, CostCentre: in.CostCentre, Corrects: in.Corrects,
	}, in.page())
	return LedgerLines{reportPeriodOf(lines.Period), listOf(lines.Page, ledgerLineOf), lines.Total.String()}, err
}

func ledgerLineOf(l query.LedgerLine) LedgerLine {
	line := LedgerLine{
		ID: id(l.ID), At: l.At, Day: l.Day.Format(time.DateOnly), Kind: l.Kind, Amount: l.Amount.String(), Team: l.Team, Provider: l.Provider,
		By: l.By, Memo: l.Memo, Corrects: l.Corrects, Skill: l.Skill, Version: l.Version, Units: l.Units,
	}
	if l.CallID != uuid.Nil {
		line.CallID = l.CallID.String()
	}
	return line
}
