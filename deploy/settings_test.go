package deploy_test

import (
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"skillyard/internal/config"
)

func find(t *testing.T, file, pattern string) (found []string) {
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(content), -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found, "%s in %s", pattern, file)
	return found
}

// No tool of theirs knows our variables, and the server ignores one that is misspelt.
func TestEveryVariableIsASetting(t *testing.T) {
	var settings []string
	for _, flag := range kong.Must(&config.Server{}, kong.DefaultEnvars("SKILLYARD")).Model.Flags {
		settings = append(settings, flag.Envs...)
	}
	for _, file := range []string{"Dockerfile", "compose.yaml", "skillyard.service", "kubernetes/kustomization.yaml", "kubernetes/deployment.yaml"} {
		require.Subset(t, settings, find(t, file, `(SKILLYARD_[A-Z_]+)`), file)
	}
}

func TestNothingKillsAServerThatIsStillStopping(t *testing.T) {
	seconds := func(file, before string) time.Duration {
		n, err := strconv.Atoi(find(t, file, before+`(\d+)`)[0])
		require.NoError(t, err)
		return time.Duration(n) * time.Second
	}
	stop := config.Defaults().StopTimeout
	require.Greater(t, seconds("compose.yaml", "stop_grace_period: "), stop)
	require.Greater(t, seconds("skillyard.service", "TimeoutStopSec="), stop)
	require.Greater(t, seconds("kubernetes/deployment.yaml", "terminationGracePeriodSeconds: "), stop+seconds("kubernetes/kustomization.yaml", "STOP_DELAY="))
}
