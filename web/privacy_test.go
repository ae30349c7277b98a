package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestARestrictedSkillIsTriedTracedAndErasedInThePortal(t *testing.T) {
	s := servertest.Start(t)
	s.Team("maker")
	s.Publish("maker", servertest.HTTPSpec("records", servertest.Upstream(t, servertest.Echo), "security_policy: {data_classification: restricted, mark_results: true}"), "").Want(http.StatusCreated)
	s.Member("maker", "owner")
	s.Person("auditor@example.com", "auditor")
	owner, auditor := browserOf(t, s, "owner@maker.example"), browserOf(t, s, "auditor@example.com")
	require.NotEmpty(t, owner.get("/skills/records").find(`(YOUR_CONSENT_ID)`))
	require.NotEmpty(t, owner.get("/skills/records/try").find(`name="(consent_id)"`))
	mark := s.Agent("maker").Post("/skills/records/invoke", servertest.Object{"user_id": "kim", "purpose": "care", "consent_id": "c-1"}).At("metadata.mark")

	require.NotEmpty(t, auditor.post("/admin/privacy/marks", "mark", mark).find(`(\(agent:\d+\))`))
	require.NotEmpty(t, auditor.post("/admin/privacy/marks", "mark", mark+"A").find(`(or it was altered)`))
	require.NotEmpty(t, auditor.post("/admin/privacy/log").find(`(care,c-1,succeeded)`))
	require.NotEmpty(t, owner.post("/teams/maker/privacy", "user_id", "kim").find(`(Erased the payloads of 1 call)`))
}
