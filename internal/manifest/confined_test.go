package manifest_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatADeviceCannotHonourIsAnError(t *testing.T) {
	const edge = header + "execution_mode: edge\n"
	require.False(t, clean(t, withCode(header)).Edge)
	plain := withCode(edge + "billing_metrics: {base_cost_cents: 0}")
	plain["requirements.txt"] = []byte("# None.\r\n\r\n")
	require.True(t, clean(t, plain).Edge)

	for line, cause := range map[string]string{
		"billing_metrics: {base_cost_cents: 1}":              "a price",
		"runtime_constraints: {max_pending_sec: 60}":         "a callback",
		"required_env_vars: [KEY]":                           "secrets",
		"security_policy: {egress: [api.example.com]}":       "hosts to reach",
		"dependencies: [wave]":                               "other skills",
		"fallback_skill: wave":                               "a backup skill",
		"version_policy: {fallback: 0.9.0}":                  "a backup version",
		"security_policy: {mark_results: true}":              "marked results",
		"security_policy: {data_classification: restricted}": "restricted data",
	} {
		require.Contains(t, refusal(t, withCode(edge+line)).Reason, cause)
	}
	plain["requirements.txt"] = []byte("numpy # For sums.\n")
	require.Contains(t, refusal(t, plain).Reason, "asks for packages")
}

func TestAModuleHasNoNetworkAndCallsNoSkill(t *testing.T) {
	for line, cause := range map[string]string{"security_policy: {egress: [api.example.com]}": "no network", "dependencies: [wave]": "cannot call other skills"} {
		require.Contains(t, refusal(t, files("skill.yaml", header+"module: a.wasm\n"+line, "a.wasm", "\x00asm\x01\x00\x00\x00")).Reason, cause)
	}
}
