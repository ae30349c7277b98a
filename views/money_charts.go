package views

import (
	"context"
	"time"

	"skillyard/internal/app/billing"
	"skillyard/internal/money"
	"skillyard/views/ui"
)

// A budget that dwarfs the month's spending would flatten its line, so the legend alone gives it.
const budgetInView = 8

func moneyChart(ctx context.Context, title, across, up string) ui.Chart {
	return ui.Chart{Title: title, XLabel: across, YLabel: up, Format: func(v int64) string { return ui.Money(ctx, money.Amount(v)) }}
}

func dailyChart(ctx context.Context, m *billing.TeamMonth) ui.Chart {
	chart := moneyChart(ctx, "Spending by day", "Day", "Spent")
	for _, day := range m.Days {
		chart.Points = append(chart.Points, ui.Point{
			Label: day.Day.Format("Jan 2"), Value: int64(day.Amount), Gap: day.Day.After(m.Today),
			URL: TeamLedgerURL(m.Slug, billing.LineFilter{Day: day.Day.Format(time.DateOnly), Kind: "cost"}),
		})
	}
	return chart
}

// budgetChart adds up the days so far, and goes on in a straight line to the forecast.
func budgetChart(ctx context.Context, m *billing.TeamMonth) ui.Chart {
	chart := moneyChart(ctx, "Spending against budget", "Day", "Spent by then")
	chart.Line = true
	if budget := m.Budget.Amount; budget > 0 && budget/budgetInView <= max(m.Budget.Forecast, m.Spent) {
		chart.Limit = int64(budget)
	}
	var sum money.Amount
	for _, day := range m.Days {
		sum += day.Amount
		point := ui.Point{Label: day.Day.Format("Jan 2"), Value: int64(sum), Gap: day.Day.After(m.Today)}
		if point.Gap && m.Current {
			ahead, left := money.Amount(day.Day.Day()-m.Today.Day()), money.Amount(len(m.Days)-m.Today.Day())
			point.Value, point.Gap, point.Projected = int64(roughly(m.Spent+(m.Budget.Forecast-m.Spent)*ahead/left)), false, true
		}
		chart.Points = append(chart.Points, point)
	}
	return chart
}

// roughly drops the fractions of a cent from an estimate, unless they are all there is.
func roughly(a money.Amount) money.Amount {
	if a < money.Cent {
		return a
	}
	return (a + money.Cent/2) / money.Cent * money.Cent
}

func trendChart(ctx context.Context, o billing.Overview) ui.Chart {
	chart := moneyChart(ctx, "Spending by month", "Month", "Spent")
	for _, m := range o.Trend {
		chart.Points = append(chart.Points, ui.Point{
			Label: m.Month.First().Format("Jan 2006"), Value: int64(m.Spent), URL: InMonth("/billing", m.Month.String()), Pale: m.Month != o.Month,
		})
	}
	return chart
}
