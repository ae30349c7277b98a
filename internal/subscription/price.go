package subscription

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/money"
)

// PriceNotice is how long a price holds after a subscriber is told of a higher one.
const PriceNotice = 30 * 24 * time.Hour

// AsOf gives the subscription with a rise whose notice has run out put in force.
func (s Subscription) AsOf(now time.Time) Subscription {
	if s.NextPriceFrom != nil && !now.Before(*s.NextPriceFrom) {
		s.Price, s.NextPrice, s.NextPriceFrom = s.NextPrice, money.Price{}, nil
	}
	return s
}

// PriceOf gives what the team pays for a version: its listed price, or the one in force if that is lower.
func (s Subscription) PriceOf(listed money.Price, now time.Time) money.Price {
	if inForce := s.AsOf(now).Price; listed.Exceeds(inForce) {
		return inForce
	}
	return listed
}

// Reprice moves toward the price that the skill now asks. A lower one is in force at once. A higher
// one starts a notice, and reports so, unless one is already running for at least as much.
func (s *Subscription) Reprice(tx db.Tx, asked money.Price, now time.Time) (noticed bool, err error) {
	before := *s
	switch *s = s.AsOf(now); {
	case !asked.Exceeds(s.Price):
		s.Price, s.NextPrice, s.NextPriceFrom = asked, money.Price{}, nil
	case s.NextPriceFrom != nil && !asked.Exceeds(s.NextPrice):
		s.NextPrice = asked
	default:
		s.NextPrice, s.NextPriceFrom, noticed = asked, new(now.Add(PriceNotice)), true
	}
	if *s == before {
		return false, nil
	}
	return noticed, tx.Select("price_unit", "price_each", "price_max_units", "next_price_unit", "next_price_each", "next_price_max_units", "next_price_from").Updates(s).Error
}
