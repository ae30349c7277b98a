package query

import (
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// Pace is how a team, an agent or a subscription has been spending lately.
type Pace struct {
	// Recent is the cost of its calls, less refunds.
	Recent money.Amount
	// DearestCall is the most that must be held for a call to a skill that it has been paying for.
	DearestCall money.Amount
}

// recentUse has a row for each team, agent and skill that has had costs since @since.
const recentUse = `recent AS (
	SELECT d.team_id, d.agent_id, coalesce(s.parent_id, s.id) AS subscription_id, d.cost,
		CASE WHEN s.next_price_from <= @now AND (s.ceiling IS NULL OR s.next_price_each * greatest(s.next_price_max_units, 1) <= s.ceiling)
			THEN s.next_price_each * greatest(s.next_price_max_units, 1) ELSE s.price_each * greatest(s.price_max_units, 1) END AS hold
	FROM (SELECT team_id, agent_id, version_id, sum(cost) AS cost FROM ledger_days
		WHERE day >= @since AND kind IN ('charge', 'refund') AND corrects = '' AND (@all OR team_id IN @teams) GROUP BY 1, 2, 3) d
	LEFT JOIN skill_versions v ON v.id = d.version_id
	LEFT JOIN subscriptions s ON s.team_id = d.team_id AND s.skill_id = v.skill_id AND s.status = 'active')`

const paceColumns = `sum(cost)::bigint AS recent, max(hold) AS dearest_call`

func paceArguments(scope authz.Scope, settings ledger.Settings, now time.Time) map[string]any {
	return map[string]any{"all": scope.All, "teams": scope.TeamIDs, "now": now, "since": settings.PaceFrom(now), "today": settings.Day(now)}
}

// TeamFunds is what a team had and used in a month, and its terms as they are now.
type TeamFunds struct {
	TeamID     int64
	Slug, Name string
	// Funded is the balance that the month began with, and its grants and allowance.
	Funded, Spent    money.Amount
	CreditLimit      money.Amount
	Allowance        money.Amount
	AllowanceExpires bool
	CostCentre       string
	Pace
}

// FundsByTeam has a row for each team in scope, by name.
func FundsByTeam(tx db.Tx, scope authz.Scope, settings ledger.Settings, month ledger.Month, now time.Time) (teams []TeamFunds, err error) {
	arguments := paceArguments(scope, settings, now)
	arguments["month"] = month.First()
	err = tx.Raw(`WITH `+recentUse+`
		SELECT t.id AS team_id, t.slug, t.name, b.balance - coalesce(m.since, 0) AS funded, m.spent, b.credit_limit,
			a.amount AS allowance, a.expires AS allowance_expires, cost_centre_on(t.id, @today) AS cost_centre, p.recent, p.dearest_call
		FROM teams t JOIN accounts b ON b.team_id = t.id AND b.kind = 'budget'
		LEFT JOIN allowances a ON a.team_id = t.id
		LEFT JOIN (SELECT team_id, sum(cost) FILTER (WHERE month = @month)::bigint AS spent,
				sum(funds - cost) FILTER (WHERE month > @month OR kind NOT IN ('grant', 'allowance'))::bigint AS since
			FROM ledger_months WHERE month >= @month AND (@all OR team_id IN @teams) GROUP BY 1) m ON m.team_id = t.id
		LEFT JOIN (SELECT team_id, `+paceColumns+` FROM recent GROUP BY 1) p ON p.team_id = t.id
		WHERE @all OR t.id IN @teams ORDER BY lower(t.name), t.id`, arguments).Scan(&teams).Error
	return teams, err
}

// subscriptionName names the subscription s, given its skill k if it has one.
const subscriptionName = `coalesce(k.name, s.category || ' (category)')`

// CapUse is a cap with the name of its agent, or of its subscription's skill or category.
type CapUse struct {
	ledger.Cap
	Name string
	Pace
}

// CapsInUse lists the caps in scope whose agent or subscription has not ended.
func CapsInUse(tx db.Tx, scope authz.Scope, settings ledger.Settings, now time.Time) (caps []CapUse, err error) {
	err = tx.Raw(`WITH `+recentUse+`
		SELECT c.*, coalesce(a.name, `+subscriptionName+`) AS name, coalesce(pa.recent, ps.recent) AS recent, coalesce(pa.dearest_call, ps.dearest_call) AS dearest_call
		FROM spending_caps c
		LEFT JOIN agents a ON a.id = c.agent_id AND a.revoked_at IS NULL
		LEFT JOIN subscriptions s ON s.id = c.subscription_id AND s.status IN ('active', 'pending')
		LEFT JOIN skills k ON k.id = s.skill_id
		LEFT JOIN (SELECT agent_id, `+paceColumns+` FROM recent GROUP BY 1) pa ON pa.agent_id = c.agent_id
		LEFT JOIN (SELECT subscription_id, `+paceColumns+` FROM recent GROUP BY 1) ps ON ps.subscription_id = c.subscription_id
		WHERE (@all OR c.team_id IN @teams) AND coalesce(a.id, s.id) IS NOT NULL
		ORDER BY a.name, k.name, c.id`, paceArguments(scope, settings, now)).Scan(&caps).Error
	return caps, err
}

// Spender is an agent or a subscription that can have a cap.
type Spender struct {
	ledger.Spender
	Name string
}

// SpendersOf lists a team's agents, and then its subscriptions to categories and to other teams' skills.
// A skill that a category took in is left out, since its calls count against the category.
func SpendersOf(tx db.Tx, teamID int64) (spenders []Spender, err error) {
	err = tx.Raw(`
		SELECT id AS agent_id, 0 AS subscription_id, name, 1 AS part FROM agents WHERE team_id = @team AND revoked_at IS NULL UNION ALL
		SELECT 0, s.id, `+subscriptionName+`, 2 FROM subscriptions s LEFT JOIN skills k ON k.id = s.skill_id
		WHERE s.team_id = @team AND s.status IN ('active', 'pending') AND s.parent_id IS NULL AND k.team_id IS DISTINCT FROM @team
		ORDER BY part, name`, map[string]any{"team": teamID}).Scan(&spenders).Error
	return spenders, err
}
