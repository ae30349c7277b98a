package ledger

// Each of these sets stored totals beside what the entries make them, for compare.

const accountTotals = `
	WITH flows AS (
		SELECT from_account, to_account, kind, sum(amount)::bigint AS amount FROM ledger_entries GROUP BY 1, 2, 3
	), sides AS (
		SELECT id, sum(balance) AS balance, sum(spent) AS spent FROM flows, LATERAL (VALUES
			(from_account, -amount, greatest(cost_of(kind, amount), 0)),
			(to_account, amount, least(cost_of(kind, amount), 0))) side (id, balance, spent)
		GROUP BY id
	)
	SELECT a.team_id, 'The ' || a.kind || ' account' || CASE WHEN a.team_id IS NULL THEN '' ELSE ' of team %s' END AS subject, f.*
	FROM accounts a
	LEFT JOIN sides s USING (id)
	LEFT JOIN (SELECT team_id, sum(amount) AS held FROM holds GROUP BY 1) h ON h.team_id = a.team_id AND a.kind = 'budget',
	LATERAL (VALUES ('balance', a.balance, s.balance), ('spent', a.spent, s.spent), ('held', a.held, h.held)) f (figure, stored, computed)`

const capTotals = `
	WITH used AS (
		SELECT agent_id, subscription_id, sum(cost_of(kind, amount)) AS spent, 0 AS held FROM ledger_entries
		WHERE month = (SELECT open_month FROM ledger_settings) AND corrects_month IS NULL AND team_id IN (SELECT team_id FROM spending_caps)
		GROUP BY 1, 2
		UNION ALL SELECT agent_id, subscription_id, 0, amount FROM holds
	)
	SELECT c.team_id, 'The cap on ' || coalesce('agent ' || c.agent_id, 'subscription ' || c.subscription_id) || ' of team %s' AS subject, f.*
	FROM spending_caps c
	LEFT JOIN (SELECT agent_id, sum(spent) AS spent, sum(held) AS held FROM used GROUP BY 1) a USING (agent_id)
	LEFT JOIN (SELECT subscription_id, sum(spent) AS spent, sum(held) AS held FROM used GROUP BY 1) s USING (subscription_id),
	LATERAL (VALUES ('spent', c.spent, coalesce(a.spent, s.spent)), ('held', c.held, coalesce(a.held, s.held))) f (figure, stored, computed)`

const monthTotals = `
	SELECT team_id, 'The ' || kind || ' total of team %s for ' || to_char(month, 'YYYY-MM') AS subject, f.*
	FROM ledger_months m FULL JOIN (
		SELECT month, team_id, coalesce(provider_team_id, 0) AS provider_team_id, kind, count(call_id) AS calls, sum(amount)::bigint AS amount
		FROM ledger_entries GROUP BY 1, 2, 3, 4
	) e USING (month, team_id, provider_team_id, kind),
	LATERAL (VALUES ('calls', m.calls, e.calls), ('cost', m.cost, cost_of(kind, e.amount)), ('funds', m.funds, funds_of(kind, e.amount))) f (figure, stored, computed)`

const dayTotals = `
	SELECT team_id, 'The ' || kind || ' total of team %s for ' || to_char(day, 'YYYY-MM-DD') AS subject, f.*
	FROM ledger_days d FULL JOIN (
		SELECT team_id, day, coalesce(provider_team_id, 0) AS provider_team_id, coalesce(version_id, 0) AS version_id,
			coalesce(agent_id, 0) AS agent_id, coalesce(user_id, 0) AS user_id, kind, coalesce(to_char(corrects_month, 'YYYY-MM'), '') AS corrects,
			coalesce(subscription_id, 0) AS subscription_id, count(call_id) AS calls, sum(units) AS units, sum(cost_of(kind, amount)) AS cost
		FROM ledger_entries WHERE cost_of(kind, amount) <> 0 GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9
	) e USING (team_id, day, provider_team_id, version_id, agent_id, user_id, kind, corrects, subscription_id),
	LATERAL (VALUES ('calls', d.calls, e.calls), ('units', d.units, e.units), ('cost', d.cost, e.cost)) f (figure, stored, computed)`

const statementTotals = `
	WITH closed AS (
		SELECT month, team_id, provider_team_id, version_id, kind, corrects_month, count(call_id) AS calls, sum(amount)::bigint AS amount
		FROM ledger_entries WHERE month <= (SELECT closed_through FROM ledger_settings) GROUP BY 1, 2, 3, 4, 5, 6
	), due AS (
		SELECT month, side.team_id, part, c.kind, coalesce(v.skill_id, 0) AS skill_id,
			coalesce(CASE WHEN part <> 'funds' THEN to_char(corrects_month, 'YYYY-MM') END, '') AS corrects, sum(calls) AS calls, sum(exact) AS exact
		FROM closed c LEFT JOIN skill_versions v ON v.id = c.version_id, LATERAL (VALUES
			(c.team_id, 'funds', funds_of(c.kind, amount)), (c.team_id, 'costs', cost_of(c.kind, amount)),
			(provider_team_id, 'earnings', cost_of(c.kind, amount))) side (team_id, part, exact)
		WHERE exact <> 0 AND side.team_id IS NOT NULL GROUP BY 1, 2, 3, 4, 5, 6
	), issued AS (
		SELECT month, team_id, part, kind, skill_id, corrects, sum(calls) AS calls, sum(exact) AS exact
		FROM statements, jsonb_to_recordset(figures) l (part text, kind text, skill_id bigint, corrects text, calls bigint, exact bigint)
		WHERE kind <> '' GROUP BY 1, 2, 3, 4, 5, 6
	)
	SELECT team_id, 'A ' || kind || ' line in the statement of team %s for ' || to_char(month, 'YYYY-MM') AS subject, f.*
	FROM issued i FULL JOIN due d USING (month, team_id, part, kind, skill_id, corrects),
	LATERAL (VALUES ('calls', i.calls, d.calls), (part, i.exact, d.exact)) f (figure, stored, computed)`
