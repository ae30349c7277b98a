package budgeting

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/text"
)

const (
	maxFileName   = 120
	listedImports = 20
)

// Import is a file's plan: a preview until AppliedAt is set.
type Import struct {
	ID       int64
	FileName string
	Plan
	CreatedAt time.Time
	AppliedAt *time.Time
	// RepeatsAt is, for a preview, when another import made the very same grants.
	RepeatsAt *time.Time
}

func importOf(stored ledger.BudgetImport) (Import, error) {
	i := Import{ID: stored.ID, FileName: stored.FileName, CreatedAt: stored.CreatedAt, AppliedAt: stored.AppliedAt}
	err := json.Unmarshal([]byte(stored.Plan), &i.Plan)
	return i, err
}

// Preview reads a CSV file or a workbook and keeps its plan. It changes no budget.
func (s *Service) Preview(ctx context.Context, actor authz.Actor, fileName string, data []byte) (Import, error) {
	if err := s.Authorize(actor, authz.ManageBudgets, authz.Org()); err != nil {
		return Import{}, err
	}
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	plan, err := planImport(tx, data, now)
	if err != nil {
		return Import{}, err
	}
	plan.Grants = digestOfGrants(plan.Rows)
	encoded, err := json.Marshal(plan)
	if err != nil {
		return Import{}, err
	}
	stored := ledger.BudgetImport{FileName: text.Clip(cmp.Or(fileName, "Upload"), maxFileName), Plan: string(encoded), CreatedAt: now}
	if err := ledger.SaveImport(tx, &stored); err != nil {
		return Import{}, err
	}
	return s.Import(ctx, actor, stored.ID)
}

func digestOfGrants(rows []PlanRow) string {
	var grants []string
	for _, r := range rows {
		if r.Grant > 0 {
			grants = append(grants, r.Slug+" "+r.Grant.String())
		}
	}
	if grants == nil {
		return ""
	}
	slices.Sort(grants)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, grants)))
}

// Import returns a preview, or an import that was applied.
func (s *Service) Import(ctx context.Context, actor authz.Actor, id int64) (Import, error) {
	if err := s.Authorize(actor, authz.ManageBudgets, authz.Org()); err != nil {
		return Import{}, err
	}
	stored, err := ledger.ImportByID(s.DB.Read(ctx), id, s.Clock.Now())
	if err != nil {
		return Import{}, err
	}
	i, err := importOf(stored)
	if err == nil && i.AppliedAt == nil && i.Grants != "" {
		i.RepeatsAt, err = ledger.GrantsLastImported(s.DB.Read(ctx), i.Grants)
	}
	return i, err
}

// Imports lists the latest, newest first.
func (s *Service) Imports(ctx context.Context, actor authz.Actor) ([]Import, error) {
	if err := s.Authorize(actor, authz.ManageBudgets, authz.Org()); err != nil {
		return nil, err
	}
	stored, err := ledger.LatestImports(s.DB.Read(ctx), listedImports, s.Clock.Now())
	imports := make([]Import, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		imports[i], err = importOf(stored[i])
	}
	return imports, err
}

// Apply does exactly what a preview showed, once. If it no longer can, it does nothing.
func (s *Service) Apply(ctx context.Context, actor authz.Actor, id int64) (Import, error) {
	i, err := s.Import(ctx, actor, id)
	if err != nil {
		return i, err
	}
	rows := slices.DeleteFunc(slices.Clone(i.Rows), func(r PlanRow) bool { return !r.Changes() })
	var teamIDs []int64
	for _, r := range rows {
		teamIDs = append(teamIDs, r.TeamID)
	}
	err = s.changeLimits(ctx, actor, teamIDs, func(ch *core.Change, desk *ledger.Desk) error {
		if err := ledger.ClaimImport(ch.Tx, id, ch.Now); err != nil {
			return err
		}
		if desk.Open != i.Month {
			return fault.New(fault.Conflict, "The preview is for %s, which is over, so nothing was applied. Upload the file again.", i.Month)
		}
		for _, r := range rows {
			if err := r.apply(ch, desk); fault.Is(err, fault.Conflict) || fault.Is(err, fault.InvalidRequest) {
				return fault.New(fault.Conflict, "Nothing was applied. %s", inRow(r.Row, err))
			} else if err != nil {
				return err
			}
		}
		i.AppliedAt, i.RepeatsAt = &ch.Now, nil
		return ch.Audit(audit.Event{Action: "billing.import", Target: i.FileName, After: audit.Fields{"import": id, "teams": len(rows), "added": i.Added().String()}})
	})
	return i, err
}

func (r PlanRow) apply(ch *core.Change, desk *ledger.Desk) error {
	team := identity.Team{ID: r.TeamID, Slug: r.Slug, Name: r.Name}
	stale := fault.New(fault.Conflict, "%s has been changed since the preview. Upload the file again.", r.Name)
	terms, err := termsOf(ch.Tx, r.TeamID)
	if err != nil {
		return err
	}
	topUp, err := r.topUp(ch.Tx, desk.Open)
	if err != nil {
		return err
	}
	if terms != r.Before || topUp != r.TopUp {
		return stale
	}
	// The grant goes first, since it may pay off the credit that the row takes away.
	if r.Grant > 0 {
		if err := fund(ch, desk, team, &ledger.Grant{TeamID: r.TeamID, UserID: ch.Actor.UserID, Amount: r.Grant, Memo: r.Memo}); err != nil {
			return err
		}
	}
	if err := setTerms(ch, desk, team, r.Before, r.After); err != nil || r.From == "" {
		return err
	}
	day, err := ledger.ParseDay(r.From)
	if err != nil {
		return err
	}
	if code, err := ledger.CostCentreOn(ch.Tx, r.TeamID, day); err != nil || code != r.CentreBefore {
		return cmp.Or[error](err, stale)
	}
	return setCostCentre(ch, desk, team, &ledger.CostCentre{TeamID: r.TeamID, Code: r.Centre, FromDay: day})
}
