package schema

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxSampleLength = 500

var formatSamples = map[string]string{
	"date": "2026-01-15", "date-time": "2026-01-15T09:30:00Z", "time": "09:30:00Z", "duration": "PT15M",
	"email": "name@example.com", "hostname": "example.com", "uri": "https://example.com", "url": "https://example.com",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "uuid": "3f2b8c1e-5d4a-4c6b-9e7f-1a2b3c4d5e6f",
}

// lookAround matches the simple assertions, which add no characters to a sample.
var lookAround = regexp.MustCompile(`\(\?<?[=!][^()]*\)`)

func sampleString(v view, name string, variant int) string {
	least, most := min(count(v, "minLength", 0), maxSampleLength), count(v, "maxLength", maxSampleLength)
	sample := cmp.Or(formatSamples[v.text("format")], formatSamples[strings.ToLower(name)], "example")
	if variant > 0 && v.text("format") == "" {
		sample += strconv.Itoa(variant + 1)
	}
	sample += strings.Repeat("x", max(0, least-len(sample)))
	sample = sample[:min(len(sample), most)]

	written := v.text("pattern")
	if len(written) > maxPatternLength {
		return sample
	}
	simplified := lookAround.ReplaceAllString(translate(written), "")
	if matched, err := regexp.MatchString(simplified, sample); matched || err != nil {
		return sample
	}
	tree, err := syntax.Parse(simplified, syntax.Perl)
	if err != nil {
		return sample
	}
	for repeats := 1; ; repeats++ {
		var out strings.Builder
		spell(&out, tree, repeats)
		if utf8.RuneCountInString(out.String()) >= least || repeats >= least {
			return out.String()
		}
	}
}

// spell writes a text that the expression matches, taking each open-ended repetition that many times.
func spell(out *strings.Builder, re *syntax.Regexp, repeats int) {
	subs, times := re.Sub, 1
	switch re.Op {
	case syntax.OpLiteral:
		out.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteByte('a')
	case syntax.OpCharClass:
		out.WriteRune(plainest(re.Rune))
	case syntax.OpAlternate:
		subs = subs[:1]
	case syntax.OpQuest:
		times = 0
	case syntax.OpStar:
		times = repeats - 1
	case syntax.OpPlus:
		times = repeats
	case syntax.OpRepeat:
		if times = max(re.Min, repeats); re.Max >= 0 {
			times = min(times, re.Max)
		}
	}
	for ; times > 0 && out.Len() < 4*maxSampleLength; times-- {
		before := out.Len()
		for _, sub := range subs {
			spell(out, sub, repeats)
		}
		if out.Len() == before {
			return
		}
	}
}

// plainest picks a readable character from a class, given as pairs of bounds.
func plainest(ranges []rune) rune {
	for _, r := range "a1A" {
		for i := 0; i < len(ranges); i += 2 {
			if ranges[i] <= r && r <= ranges[i+1] {
				return r
			}
		}
	}
	if len(ranges) == 0 {
		return 'a'
	}
	return ranges[0]
}
