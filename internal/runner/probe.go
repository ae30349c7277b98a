package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// Probe finds out whether a skill is up, by its health_probe or else by pinging its MCP server.
// failure is empty if it is. Neither text is scrubbed of secrets. An error is this server's, and says nothing of the skill.
func (s *Set) Probe(ctx context.Context, program *gateway.Program, environment *gateway.Environment) (failure, output string, err error) {
	switch m := program.Manifest; {
	case m.Probe.URL != "":
		if err := s.ProbeURL(ctx, m.Probe.URL); errors.Is(err, context.DeadlineExceeded) {
			failure = fmt.Sprintf("The health URL did not answer in %g seconds.", probeTimeout.Seconds())
		} else if err != nil {
			failure, output = "The health URL did not answer with 2xx.", err.Error()
		}
	case m.Kind == manifest.MCP:
		limited, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		if reply := s.mcp.Ping(limited, gateway.Attempt{Program: program, Trial: true, Environment: environment}); reply.Err != nil {
			failure, output = reply.Err.Message, strings.Join(append(reply.Blocked, reply.Log), "\n")
		}
	default:
		result, err := s.Python.Probe(ctx, program, environment)
		if fault.Is(err, fault.SkillFailed) {
			return fault.From(err).Message, "", ctx.Err()
		} else if err != nil {
			return "", "", err
		}
		failure, output = result.Failure, strings.Join(append(result.Blocked, result.Output), "\n")
	}
	return failure, strings.TrimSpace(output), ctx.Err()
}
