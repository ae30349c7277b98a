package ledger

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // The billing zone must not depend on the host having zone files.

	"golang.org/x/text/currency"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// Settings are the installation's one currency and the zone in which its days and months turn.
type Settings struct {
	Currency string
	Zone     *time.Location
}

// ReadSettings returns what is stored.
func ReadSettings(tx db.Tx) (Settings, error) {
	settings, _, err := scanState(tx.Raw(selectState).Row())
	return settings, err
}

func moneyHasMoved(tx db.Tx) (moved bool, err error) {
	err = tx.Raw(`SELECT EXISTS (SELECT FROM ledger_entries)`).Scan(&moved).Error
	return moved, err
}

// Configure sets the currency and the zone. An empty value keeps what is stored.
func Configure(tx db.Tx, code, zone string) (before, after Settings, err error) {
	if err = limitIdling(tx); err != nil {
		return before, after, err
	}
	// With every account locked, no replica can be making the first entry.
	if err = tx.Exec(`SELECT FROM accounts ORDER BY id FOR NO KEY UPDATE`).Error; err != nil {
		return before, after, err
	}
	if before, after, err = Propose(tx, code, zone); err != nil || after.Equal(before) {
		return before, after, err
	}
	return before, after, tx.Exec(`UPDATE ledger_settings SET currency = ?, zone = ?`, after.Currency, after.Zone.String()).Error
}

// Propose answers as Configure would, and changes nothing.
func Propose(tx db.Tx, code, zone string) (before, after Settings, err error) {
	if before, err = ReadSettings(tx); err != nil {
		return before, after, err
	}
	if after, err = before.With(code, zone); err != nil || after.Equal(before) {
		return before, after, err
	}
	moved, err := moneyHasMoved(tx)
	switch {
	case err != nil || !moved:
	case after.Currency != before.Currency:
		err = fault.New(fault.Conflict, "The currency is %s and cannot become %s, because money has already moved.",
			before.Currency, after.Currency).At("currency")
	default:
		err = fault.New(fault.Conflict, "The billing zone is %s and cannot become %s, because money has already moved.",
			before.Zone, after.Zone).At("billing_zone")
	}
	return before, after, err
}

// Equal reports whether both name the same currency and zone.
func (s Settings) Equal(other Settings) bool {
	return s.Currency == other.Currency && s.Zone.String() == other.Zone.String()
}

// With reads a currency and a zone. An empty value keeps that of s.
func (s Settings) With(code, zone string) (_ Settings, err error) {
	code, zone = strings.TrimSpace(code), strings.TrimSpace(zone)
	if code != "" {
		unit, err := currency.ParseISO(code)
		if err != nil || unit == currency.XXX {
			return s, fault.Field("currency", "The currency %.20q is not an ISO 4217 code, such as USD, EUR or CNY.", code)
		}
		s.Currency = unit.String()
	}
	if zone != "" {
		s.Zone, err = ParseZone(zone)
	}
	return s, err
}

// zones saves reading a zone's rules at each commit.
var zones sync.Map

// ParseZone reads an IANA name.
func ParseZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	// The host's own zone could differ between replicas.
	if err != nil || name == "Local" || name == "localtime" {
		return nil, fault.Field("billing_zone", "The billing zone %.64q is not an IANA name, such as UTC, Europe/Berlin or Asia/Shanghai.", name)
	}
	zones.Store(name, zone)
	return zone, nil
}
