// Package webhook posts signed messages, in the format of Standard Webhooks, under the egress rules.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"skillyard/internal/egress"
)

const (
	secretPrefix = "whsec_"
	secretBytes  = 32
	timeout      = 10 * time.Second
)

// Endpoint is where messages go. Both parts are secret, since some receivers trust whoever knows the URL.
type Endpoint struct {
	URL    string `json:"url"`
	Secret string `json:"secret"`
}

// NewSecret returns a secret to sign with.
func NewSecret() string {
	key := make([]byte, secretBytes)
	_, _ = rand.Read(key)
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// Sign returns the value of the webhook-signature header.
func Sign(secret, id string, at time.Time, body []byte) (string, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix))
	if err != nil {
		return "", fmt.Errorf("the signing secret: %w", err)
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(fmt.Appendf(nil, "%s.%d.%s", id, at.Unix(), body))
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil)), nil
}

// Result is how one try went.
type Result struct {
	Delivered bool
	// Final is true if trying again cannot change it.
	Final bool
	// Words say what happened. They hold neither the URL's path nor the receiver's answer.
	Words string
}

// Sender posts messages.
type Sender struct {
	guard  *egress.Guard
	client *http.Client
}

// NewSender returns a Sender that connects only where the guard allows.
func NewSender(guard *egress.Guard) *Sender {
	transport := guard.Transport()
	transport.DisableKeepAlives = true
	return &Sender{guard, &http.Client{
		Transport: transport, Timeout: timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Check returns an address's host and port, or why nothing could be sent there. It makes no
// connection, so a host name is judged only when a message is sent.
func (s *Sender) Check(address string) (host string, err error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", errors.New("it is a URL that starts with https:// or http://")
	}
	port := uint64(443)
	if u.Port() != "" {
		if port, err = strconv.ParseUint(u.Port(), 10, 16); err != nil || port == 0 {
			return "", errors.New("a port is a number from 1 to 65535")
		}
	} else if u.Scheme == "http" {
		port = 80
	}
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
		return u.Host, s.guard.Check(u.Hostname(), netip.AddrPortFrom(addr, uint16(port)))
	}
	return u.Host, nil
}

// Send posts JSON once. id is the same on each try, so that the receiver can drop a repeat.
func (s *Sender) Send(ctx context.Context, to Endpoint, id string, now time.Time, body []byte) Result {
	signature, err := Sign(to.Secret, id, now, body)
	if err != nil {
		return Result{Final: true, Words: err.Error()}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return failure(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Skillyard")
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	request.Header.Set("Webhook-Signature", signature)
	response, err := s.client.Do(request)
	if err != nil {
		return failure(err)
	}
	_ = response.Body.Close()
	status := response.StatusCode
	result := Result{Delivered: status/100 == 2, Words: strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))}
	result.Final = result.Delivered || status == http.StatusGone
	if status/100 == 3 {
		result.Words += ": redirects are not followed"
	}
	return result
}

func failure(err error) Result {
	if blocked, ok := errors.AsType[*egress.BlockedError](err); ok {
		return Result{Final: true, Words: blocked.Error()}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		if withURL.Timeout() {
			return Result{Words: fmt.Sprint("no answer within ", timeout)}
		}
		err = withURL.Err
	}
	return Result{Words: err.Error()}
}
