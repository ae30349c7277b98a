package ui

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"skillyard/internal/money"
)

var currencySigns = map[string]string{"USD": "$", "EUR": "€", "GBP": "£", "CNY": "¥", "JPY": "¥", "INR": "₹"}

// Money writes an amount with its currency and every decimal that it has: "$1,250.0004".
func Money(ctx context.Context, a money.Amount) string {
	if a < 0 {
		return "−" + Money(ctx, -a)
	}
	sign, known := currencySigns[Currency(ctx)]
	if !known {
		sign = Currency(ctx) + "\u00a0"
	}
	whole, fraction, _ := strings.Cut(a.String(), ".")
	if bare(ctx, a) {
		return sign + group(whole)
	}
	return sign + group(whole) + "." + fraction
}

// bare reports whether an amount is written without decimals, as whole yen are.
func bare(ctx context.Context, a money.Amount) bool {
	return a%money.Unit == 0 && money.Decimals(Currency(ctx)) == 0
}

// Count writes a number that is not negative with its thousands apart.
func Count[N int | int64](n N) string { return group(strconv.FormatInt(int64(n), 10)) }

// Plural writes "1 call" or "1,200 calls".
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Duration writes a length of time in the unit that suits it.
func Duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	default:
		return strconv.FormatFloat(float64(d.Milliseconds()/10)/100, 'f', -1, 64) + " s"
	}
}

// Words turns a stored value such as "not_sent" into "Not sent".
func Words[S ~string](value S) string {
	s := strings.ReplaceAll(string(value), "_", " ")
	_, size := utf8.DecodeRuneInString(s)
	return initial(s) + s[size:]
}

func initial(name string) string {
	for _, r := range name {
		return string(unicode.ToUpper(r))
	}
	return ""
}

// initials takes the first and last words of a name.
func initials(name string) string {
	words := strings.Fields(name)
	if len(words) < 2 {
		return initial(name)
	}
	return initial(words[0]) + initial(words[len(words)-1])
}

func group(digits string) string {
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
