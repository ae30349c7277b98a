package mask

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var hidden = map[string][]string{
	Address: {"a.b+c@example.co.uk", "o'brien@example.com", "zoë@exämple.de", "bob%40example.com", `bob\u0040example.com`},
	Number: {
		"+44 20 7946 0958", "+8613800138000", "+1 (415) 555-2671", "+33 1 42 68 53 00", "0044 20 7946 0958", "(415) 555-2671", "415-555-2671", "415.555.2671",
		"1-800-555-0199", "13800138000", "138 0013 8000", "１３８００１３８０００", "010-62345678", "0755-8123456", "020 7946 0958",
		"4111111111111111", "4111 1111 1111 1111", "5555-5555-5555-4444", "3782 822463 10005", "6212345678901234569",
		"078-05-1120", "11010519491231002X", "11010519491231002x", "046 454 286", "529.982.247-25", "900101-1234568", "2341 2341 2346",
		"ABCPE1234F", "QQ123456C", "QQ 12 34 56 C", "S1234567D", "A123456(3)", "12345678Z",
	},
	// In parts, so that no scanner takes these for real keys.
	Hidden: {
		"sk-" + "proj-Abc123def456ghi789", "ghp" + "_16C7e42F292c6912E7710c838347Ae178B4a", "AKIA" + "IOSFODNN7EXAMPLE",
		"eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln-_x", "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIBOg\n-----END RSA PRIVATE KEY-----",
	},
}

func quoted(s string) string {
	encoded, _ := json.Marshal(s)
	return string(encoded)
}

func TestEachKindIsHiddenHoweverItIsSurrounded(t *testing.T) {
	for label, values := range hidden {
		for _, value := range values {
			for _, around := range [][2]string{{"", ""}, {"see ", ", then."}, {"请联系", "谢谢"}, {`{"a":"\u7535\u8bdd`, `\n"}`}, {"line\n", "\tmore"}} {
				text, want := around[0]+value+around[1], around[0]+label+around[1]
				for range 3 {
					assert.Equal(t, want, Text(text), text)
					text, want = quoted(text), quoted(want)
				}
			}
		}
	}
}

func TestOrdinaryNumbersDatesAndIDsAreLeft(t *testing.T) {
	for _, text := range []string{
		"2026-03-01", "2026-03-01 12:30:45", "2026-03-01T12:30:45.123456789+08:00", "01/03/2026", "20260301123045", "1767225600", "1767225600123",
		"1767225600123456789", "123456789", "1234567890.12", "0.4111111111111111", "13800138000.5", "+12345678.50", "1,234,567,890", "1e+100000000",
		"4111111111111112", "12345678-1234-4234-8234-123456789012", "ORD-2026-000123456", "00123456789", "192.168.100.200", "978-3-16-148410-0",
		"2024 2025 2026 2027", "lodash@4.17.21", "@channel", "4bf92f3577b34da6a3ce929d0e0e4736", "sk-learn-compatible-estimators", "Bearer of good news",
		`{"max_tokens":100,"tokens":["a"],"secretary":"Kim","token":null,"key":"colour","mobile":true,"password":""}`, "https://example.com:8080/a?b=c",
		`/password: "password" is required`, "100% of 50%41", "due 2026-03-01…",
	} {
		assert.Equal(t, text, Text(text))
	}
}

func TestValuesAreHiddenByTheirNames(t *testing.T) {
	for text, want := range map[string]string{
		`{"api_key":"a\"b c","n":1}`:                       `{"api_key":"[hidden]","n":1}`,
		`{"clientSecret": {"a":["}"]},"pin":1234}`:         `{"clientSecret": "[hidden]","pin":"[hidden]"}`,
		`{"body":"{\"password\":\"a\\\"b\",\"n\":1}"}`:     `{"body":"{\"password\":\"[hidden]\",\"n\":1}"}`,
		`{'DB_PASSWORD': 'a b'} x?access_token=abc&page=2`: `{'DB_PASSWORD': '[hidden]'} x?access_token=[hidden]&page=2`,
		"Authorization: Basic dTpw\nAccept: */*":           "Authorization: [hidden]\nAccept: */*",
		"postgres://app:p@ss@db.example.com/x":             "postgres://[hidden]@db.example.com/x",
		`{"phone":4155552671,"ssn":"078051120"}`:           `{"phone":"[number]","ssn":"[number]"}`,
		"密码：hunter2 ok":                                    "密码：[hidden] ok",
		"写给 张三@例子.中国":                                      "写给 [address]",
		"13800138000@163.com":                              "[number][address]",
	} {
		assert.Equal(t, want, Text(text))
	}
}

func TestTextThatWasCutShortIsStillMasked(t *testing.T) {
	for text, want := range map[string]string{
		"to bob@exam…": "to [address]…", "to bob@exam": "to [address]", "card 4111 1111 11…": "card [number]…", "id 1101051949...": "id [number]...",
		`{"password":"hunt`: `{"password":"[hidden]`, "sk-Abc123d…": "[hidden]…", "-----BEGIN PRIVATE" + " KEY-----\nMII": "[hidden]",
	} {
		assert.Equal(t, want, Text(text))
	}
}

func TestKnownValuesAreHiddenInEachSpelling(t *testing.T) {
	values := NewValues([]string{`张三 "Jo"`, "flu", "type 2 diabetes"})
	require.Equal(t, "[hidden] [hidden] fluent [hidden] [hidden]…", values.Hide(`张三 "Jo" \u5f20\u4e09 \"Jo\" fluent type+2+diabetes type 2 dia…`))
}

func TestAnyTextCanBeMasked(t *testing.T) {
	parts := strings.Fields(`\ " ' : = @ :// . … 密 码 + ( ) - 00 4111 138 1 A %40 \u0022 \u password phone [ ] { } Bearer sk- bob.com ＂`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		var text strings.Builder
		for range random.IntN(14) {
			text.WriteString(parts[random.IntN(len(parts))] + " "[:random.IntN(5)/4])
		}
		require.NotPanics(t, func() { require.True(t, utf8.ValidString(Text(text.String()))) }, text.String())
	}
}

func BenchmarkText(b *testing.B) {
	for name, text := range map[string]string{
		"clean":    `{"text":"the quick brown fox jumps over the lazy dog","count":12,"due":"2026-03-01","order":"ORD-2026-000123"}`,
		"personal": `{"text":"write to bob@example.com or call +44 20 7946 0958","card":"4111 1111 1111 1111","api_key":"abcdef"}`,
		"chinese":  `{"text":"请在明天之前联系我们的客户，他的电话是13800138000，谢谢。\n订单已经发货。"}`,
		"digits":   strings.Repeat("12 ", 5000),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Text(text)
			}
		})
	}
}
