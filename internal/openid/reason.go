package openid

import (
	"errors"
	"net/url"

	"golang.org/x/oauth2"

	"skillyard/internal/text"
)

const maxReason = 200

// Reason words an error of Redeem for the person signing in, without addresses or the provider's raw answer.
func Reason(err error) string {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if refusal.ErrorCode == "invalid_client" || refusal.ErrorCode == "unauthorized_client" {
			return "it refused this server's client id or secret"
		}
		return "it refused the code (" + text.Clip(refusal.ErrorCode, maxReason) + ")"
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return "it could not be reached"
	}
	if unusable, ok := errors.AsType[claimError](err); ok {
		return string(unusable)
	}
	return "its tokens did not pass the checks"
}

// claimError says what is wrong with a claim.
type claimError string

func (e claimError) Error() string { return string(e) }
