package billing

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/query"
)

// LineFilter picks ledger lines. What is left empty does not narrow them.
type LineFilter struct {
	// Day wins over Month. With neither, it is this month.
	Month, Day string
	// Kind is a ledger.Kind; "cost" for charges and corrections together; "calls" for charges and refunds;
	// "adjustment" for debits and credits; "granted" for grants and allowances; "funds" for those and expiry;
	// "earning"; or "net" for earnings and costs.
	Kind string
	// Team paid and Provider earned. Both are slugs.
	Team, Provider string
	Skill          string
	// Caller is agent:ID or user:ID.
	Caller string
	// Subscription is the id of the one that paid.
	Subscription string
	// CostCentre is a code, or query.NoCostCentre.
	CostCentre string
	// Corrects is the closed month that late corrections are about, or "none" for all other lines.
	Corrects string
}

var (
	costKinds = []ledger.Kind{ledger.KindCharge, ledger.KindRefund, ledger.KindDebit, ledger.KindCredit}
	fundKinds = []ledger.Kind{ledger.KindGrant, ledger.KindAllowance, ledger.KindExpiry}
	allKinds  = slices.Concat(costKinds, fundKinds)

	kindGroups = map[string][]ledger.Kind{
		"cost": costKinds, "net": costKinds, "calls": {ledger.KindCharge, ledger.KindRefund}, "adjustment": {ledger.KindDebit, ledger.KindCredit},
		"funds": fundKinds, "granted": {ledger.KindGrant, ledger.KindAllowance}, "earning": nil,
	}
)

func kindsOf(name string) ([]ledger.Kind, error) {
	if group, known := kindGroups[name]; known {
		return group, nil
	} else if name == "" {
		return allKinds, nil
	} else if slices.Contains(allKinds, ledger.Kind(name)) {
		return []ledger.Kind{ledger.Kind(name)}, nil
	}
	names := slices.Sorted(maps.Keys(kindGroups))
	for _, kind := range allKinds {
		names = append(names, string(kind))
	}
	return nil, fault.Field("kind", "The kind must be one of: %s.", strings.Join(names, ", "))
}

// resolve turns names into ids. A name that nothing has matches no line.
func (f LineFilter) resolve(tx db.Tx) (q query.LedgerFilter, err error) {
	q = query.LedgerFilter{Earnings: f.Kind == "earning" || f.Kind == "net", CostCentre: strings.TrimSpace(f.CostCentre), Corrects: f.Corrects}
	if q.Kinds, err = kindsOf(f.Kind); err != nil {
		return q, err
	}
	if q.Caller, err = parseCaller(f.Caller); err != nil {
		return q, err
	}
	if f.Subscription != "" {
		if q.SubscriptionID, err = strconv.ParseInt(f.Subscription, 10, 64); err != nil || q.SubscriptionID <= 0 {
			return q, fault.Field("subscription", "The subscription must be an id, such as 7.")
		}
	}
	if f.Corrects != "" && f.Corrects != query.None {
		month, err := ledger.ParseMonth(f.Corrects)
		if err != nil {
			return q, fault.Field("corrects", "The corrected month must be a year and a month, such as 2026-11, or none.")
		}
		q.Corrects = month.String()
	}
	if q.TeamID, err = teamID(tx, f.Team); err != nil {
		return q, err
	}
	if q.ProviderID, err = teamID(tx, f.Provider); err != nil {
		return q, err
	}
	if skill := strings.TrimSpace(f.Skill); skill != "" {
		q.VersionIDs, err = query.VersionsOf(tx, skill)
	}
	return q, err
}

func teamID(tx db.Tx, slug string) (int64, error) {
	if slug = strings.TrimSpace(slug); slug == "" {
		return 0, nil
	}
	team, err := identity.TeamBySlug(tx, slug)
	if fault.Is(err, fault.NotFound) {
		return -1, nil
	}
	return team.ID, err
}

func parseCaller(text string) (*query.Caller, error) {
	kind, number, _ := strings.Cut(text, ":")
	id, err := strconv.ParseInt(number, 10, 64)
	switch {
	case text == "":
		return nil, nil
	case err == nil && kind == "agent" && id > 0:
		return &query.Caller{AgentID: id}, nil
	case err == nil && kind == "user":
		return &query.Caller{UserID: id}, nil
	}
	return nil, fault.Field("caller", "The caller must be an agent's or a person's id, such as agent:7 or user:3.")
}
