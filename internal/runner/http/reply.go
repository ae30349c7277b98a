package httpskill

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"skillyard/internal/gateway"
	"skillyard/internal/runner/remote"
)

const (
	// A stated length is trusted this far; beyond it, memory follows what really arrives.
	maxPreallocation = 1 << 20
)

var byteOrderMark = []byte("\uFEFF")

func (r *Runner) reply(ctx context.Context, attempt gateway.Attempt, response *http.Response, credentials remote.Credentials) gateway.Reply {
	request := attempt.Program.Manifest.Endpoints.Request
	if response.StatusCode/100 != 2 {
		return unsuccessful(response, credentials)
	}
	if request != nil && request.Method == http.MethodHead {
		response.ContentLength = 0 // it is the length of what a GET would bring
	}
	if response.ContentLength > r.maxOutputBytes {
		return r.tooLarge()
	}
	body, err := readAtMost(response, r.maxOutputBytes+1)
	if err != nil {
		return interrupted(ctx, err, true)
	}
	if int64(len(body)) > r.maxOutputBytes {
		return r.tooLarge()
	}
	if response.StatusCode == http.StatusAccepted && attempt.Later != nil {
		return pending(body)
	}
	reply := gateway.Reply{Outcome: gateway.Succeeded, Data: bytes.TrimPrefix(body, byteOrderMark)}
	if request != nil {
		reply.Data = dataOf(request, response, body)
		// A link to the next page repeats the query, key and all.
		if len(request.Query) > 0 {
			reply.Data = []byte(attempt.Environment.Scrub(string(reply.Data)))
		}
	}
	if stated := response.Header.Get("Skill-Units"); stated != "" {
		// A count too large to hold comes back as the largest, which the price then caps.
		units, err := strconv.ParseInt(strings.TrimSuffix(stated, ".0"), 10, 64)
		if units < 0 || err != nil && !errors.Is(err, strconv.ErrRange) {
			return failure(gateway.Failed, "The skill's Skill-Units header is not a whole number of zero or more.")
		}
		reply.Units = &units
	}
	return reply
}

func (r *Runner) tooLarge() gateway.Reply {
	return failure(gateway.Failed, "The skill's answer is larger than the limit of %d bytes.", r.maxOutputBytes)
}

func readAtMost(response *http.Response, limit int64) ([]byte, error) {
	if size := response.ContentLength; size > 0 && size <= min(limit, maxPreallocation) {
		body := make([]byte, size)
		read, err := io.ReadFull(response.Body, body)
		return body[:read], err
	}
	return io.ReadAll(io.LimitReader(response.Body, limit))
}
