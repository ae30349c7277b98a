package mcp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

func TestAModelIsNotToldToWorkAroundARejectedApproval(t *testing.T) {
	assert.Contains(t, nextStep(fault.Refusal("APPROVAL_REJECTED", "No."), gateway.Refused), "Do not try again")
	assert.Contains(t, nextStep(fault.Refusal("EMPTY_TICKET", "No."), gateway.Refused), "Change the arguments")
}
