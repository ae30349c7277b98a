package httpskill

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/runner/remote"
	"skillyard/internal/text"
)

const (
	defaultRefusalCode = "SKILL_REFUSED"
	maxErrorBytes      = 64 << 10
	maxMessageChars    = 500
	maxLogChars        = 4000
)

var codePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]{0,63}$`)

// unsuccessful classifies an answer that is not a 2xx. The status decides, even if the body is cut off.
func unsuccessful(response *http.Response, credentials remote.Credentials) gateway.Reply {
	raw, _ := readAtMost(response, maxErrorBytes)
	body := credentials.Hide(string(bytes.TrimSpace(bytes.TrimPrefix(raw, byteOrderMark))))
	code := response.StatusCode
	answered := strings.TrimSpace(fmt.Sprintf("The skill's endpoint answered %d %s", code, http.StatusText(code)))

	switch {
	case isRefusal(code):
		message := cmp.Or(text.Clip(body, maxMessageChars), answered+".")
		return gateway.Reply{Outcome: gateway.Refused, Err: fault.Refusal(refusalCode(body), message)}
	case code == http.StatusMovedPermanently || code == http.StatusFound || code == http.StatusSeeOther:
		return failure(gateway.Failed, "%s, a redirect that drops the input. Its owner should publish the final URL, or redirect with 307 or 308.", answered)
	}
	reply := failure(gateway.Failed, "%s.", answered)
	reply.RetryAfter = remote.RetryAfter(response.Header)
	reply.Log = text.Clip(body, maxLogChars)
	return reply
}

// isRefusal leaves out the client errors that say nothing about the input.
func isRefusal(status int) bool {
	return status/100 == 4 && status != http.StatusUnauthorized &&
		status != http.StatusRequestTimeout && status != http.StatusTooManyRequests
}

func refusalCode(body string) string {
	var answer struct {
		Code string `json:"error_code"`
	}
	if json.Unmarshal([]byte(body), &answer) == nil && codePattern.MatchString(answer.Code) {
		return answer.Code
	}
	return defaultRefusalCode
}
