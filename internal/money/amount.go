// Package money holds exact amounts and prices. No float ever holds an amount.
package money

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Amount counts millionths of the installation's currency unit.
type Amount int64

// Common amounts. Max bounds any one amount, so that sums stay far inside int64.
const (
	Cent Amount = 10_000
	Unit Amount = 1_000_000
	Max  Amount = 10_000_000_000 * Unit
)

const decimals = 6

var decimal = regexp.MustCompile(`^(-?)(\d*)(?:\.(\d+))?$`)

// Parse reads a plain decimal such as "0.12". Its errors complete the sentence "The amount …".
func Parse(s string) (Amount, error) {
	parts := decimal.FindStringSubmatch(strings.TrimSpace(s))
	if parts == nil || parts[2]+parts[3] == "" {
		return 0, errors.New("must be digits with an optional decimal point and no commas, such as 1250.50")
	}
	fraction := strings.TrimRight(parts[3], "0")
	if len(fraction) > decimals {
		return 0, fmt.Errorf("has more than %d decimals", decimals)
	}
	n, err := strconv.ParseInt(parts[1]+parts[2]+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
	if err != nil || Amount(n) > Max || Amount(n) < -Max {
		return 0, fmt.Errorf("is larger than %s", Max)
	}
	return Amount(n), nil
}

// String gives the exact value, with two to six decimals.
func (a Amount) String() string {
	sign := ""
	if a < 0 {
		sign, a = "-", -a
	}
	fraction := strconv.FormatInt(int64(a%Unit+Unit), 10)[1:]
	return sign + strconv.FormatInt(int64(a/Unit), 10) + "." + fraction[:2] + strings.TrimRight(fraction[2:], "0")
}

// MarshalText makes an amount a decimal string in JSON.
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (a *Amount) UnmarshalText(b []byte) (err error) {
	*a, err = Parse(string(b))
	return err
}
