package views

import (
	"context"

	"skillyard/internal/money"
	"skillyard/internal/query"
	"skillyard/views/ui"
)

func subject(sub query.Subscription) string {
	if sub.Category != "" {
		return sub.CategoryName()
	}
	return sub.Skill
}

func priceWords(ctx context.Context, price money.Price) string {
	if price.Each == 0 {
		return "nothing"
	}
	words := ui.Money(ctx, price.Each) + " per " + price.Noun()
	if price.Ceiling() > price.Each {
		words += " (at most " + ui.Money(ctx, price.Ceiling()) + " a call)"
	}
	return words
}

func ceilingWords(ctx context.Context, sub query.Subscription) string {
	if sub.Ceiling == nil {
		return "No price ceiling"
	}
	return "At most " + ui.Money(ctx, *sub.Ceiling) + " a call"
}

func noticeDay(sub query.Subscription) string { return sub.NextPriceFrom.UTC().Format("Jan 2, 2006") }

func riseWords(ctx context.Context, sub query.Subscription) string {
	if !sub.Allows(sub.NextPrice) {
		return "That passes your ceiling of " + ui.Money(ctx, *sub.Ceiling) + " a call. From " + noticeDay(sub) + ", versions at the new price are closed to your team until you raise it."
	}
	return "Your team pays " + priceWords(ctx, sub.Price) + " until " + noticeDay(sub) + ", unless you accept sooner."
}

// PriceNeed puts a coming rise on the home page.
func PriceNeed(ctx context.Context, rise query.PriceRise) Need {
	sub := query.Subscription{Subscription: rise.Subscription}
	need := Need{
		Icon: "up", Title: rise.Skill + " costs more from " + noticeDay(sub), Verb: "See price", URL: SubscriptionURL(rise.Team, rise.ID),
		Text: rise.TeamName + " pays " + priceWords(ctx, rise.Price) + " now. The new price is " + priceWords(ctx, rise.NextPrice) + ".",
	}
	if !rise.Allows(rise.NextPrice) {
		need.Text += " " + riseWords(ctx, sub)
	}
	return need
}

func ceilingField(ceiling *money.Amount, hint string) ui.Field {
	field := ui.Field{Name: "price_ceiling", Label: "Price ceiling for one call", Optional: true, Placeholder: "None", Autocomplete: "off", Hint: hint}
	if ceiling != nil {
		field.Default = ceiling.String()
	}
	return field
}
