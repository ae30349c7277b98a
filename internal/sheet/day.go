package sheet

import (
	"cmp"
	"errors"
	"strings"
	"time"
)

var dayLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日", "20060102", "2006-01", "2.1.2006", "2/1/2006", "1/2/2006", "2-1-2006", "1-2-2006",
	"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "2006-01-02T15:04:05",
}

// Day returns a cell's date as its midnight in UTC. Its errors complete the sentence "The date …".
func (c Cell) Day() (day time.Time, err error) {
	text := strings.TrimSuffix(strings.TrimSuffix(cmp.Or(c.day, c.Text), " 00:00:00"), " 00:00")
	for _, layout := range dayLayouts {
		read, err := time.Parse(layout, text)
		if err != nil || read.Year() < 2000 || read.Year() > 2200 {
			continue
		}
		if read = read.Truncate(24 * time.Hour); !day.IsZero() && !read.Equal(day) {
			return day, errors.New("is ambiguous: the day or the month could come first. Write it year first, such as 2026-12-31")
		}
		day = read
	}
	if day.IsZero() {
		return day, errors.New("is not a date such as 2026-12-31")
	}
	return day, nil
}
