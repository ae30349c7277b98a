package privacy

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"github.com/google/uuid"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/query"
)

const markPrefix = "sym_"

// mark is the call's id and half of its HMAC-SHA-256.
func (s *Service) mark(callID uuid.UUID) string {
	signer := hmac.New(sha256.New, s.markKey)
	signer.Write(callID[:])
	return markPrefix + base64.RawURLEncoding.EncodeToString(signer.Sum(callID[:])[:2*len(callID)])
}

// TraceMark finds the call whose result carried a mark. The call comes without its trace or its error.
func (s *Service) TraceMark(ctx context.Context, actor authz.Actor, mark string) (call query.Call, err error) {
	if err := s.Authorize(actor, authz.ReadAudit, authz.Org()); err != nil {
		return call, err
	}
	// As it may be copied out of JSON, or from a mail that broke the line.
	mark = strings.Trim(strings.Join(strings.Fields(mark), ""), `"',`)
	signed, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(mark, markPrefix))
	var callID uuid.UUID
	copy(callID[:], signed)
	if !hmac.Equal([]byte(mark), []byte(s.mark(callID))) {
		return call, fault.Field("mark", "This installation did not make that mark, or it was altered. A mark is %d characters that begin with %s.", len(s.mark(callID)), markPrefix)
	}
	found, err := query.CallsByID(s.DB.Read(ctx), query.CallScope{Teams: authz.Scope{All: true}}, []uuid.UUID{callID})
	if err != nil {
		return call, err
	}
	if len(found) == 0 {
		return call, calls.ExplainMissing(s.DB.Read(ctx), callID, fault.New(fault.NotFound, "The mark is genuine, but its call %s is not on record.", callID))
	}
	c := found[0]
	call = query.Call{ID: c.ID, StartedAt: c.StartedAt, Skill: c.Skill, Version: c.Version, Team: c.Team, Caller: c.Caller, CallerID: c.CallerID}
	return call, s.Record(ctx, actor, audit.Event{Action: "mark.trace", TeamID: c.TeamID, Target: callID.String()})
}
