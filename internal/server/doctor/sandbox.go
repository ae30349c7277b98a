package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"

	"skillyard/internal/egress"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/runner"
	"skillyard/internal/runner/python"
)

const (
	trialSpec = `name: doctor
version: 1.0.0
description: Connects to a port that skillyard doctor listens on.
timeout_ms: 30000
security_policy: {egress: [%q]}
`
	trialCode = `import socket


def execute(input_data: dict[str, int]) -> dict[str, str]:
    try:
        socket.create_connection(("127.0.0.1", input_data["port"]), 10).close()
    except OSError as error:
        return {"unconnected": str(error)}
    return {}
`
	hostFix = "Give the host what docs/sandbox.md lists under \"What the host needs\". The files in deploy/ have the settings for systemd, Docker and Kubernetes."
)

// sandbox runs a real skill, which connects to a port of ours.
func (e *examination) sandbox(ctx context.Context) {
	if _, err := egress.Parse(e.AllowEgress); err != nil {
		e.problem("egress", Failed, err, "List CIDRs, hosts or host:port in --allow-egress, with commas between.")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:0")
	if err != nil {
		e.problem("sandbox", Failed, err, "Bring up the loopback interface.")
		return
	}
	defer func() { _ = listener.Close() }()
	runners, err := runner.New(runner.Config{
		SandboxOff: e.Sandbox == "off", Python: e.Python, AllowEgress: []string{listener.Addr().String()}, Log: e.log,
		Packages: python.Packages{Dir: filepath.Join(e.Data, "packages"), IndexURL: "none"},
	})
	if err != nil {
		e.problem("sandbox", Failed, err, hostFix)
		return
	}
	defer runners.Close()

	unconnected, err := runTrial(ctx, runners, listener.Addr().(*net.TCPAddr))
	interpreter, _ := runners.Sandbox.Python()
	switch {
	case err != nil:
		e.problem("sandbox", Failed, err, hostFix)
		return
	case runners.Sandbox.Off():
		e.problem("sandbox", Warning, "It is off: skills' code runs with the server's own rights.", "Run on Linux, without --sandbox=off, unless you trust every skill.")
	case unconnected != "":
		e.problem("sandbox", Failed, "A Python skill ran, but could not connect to a host that it declares: "+unconnected,
			"Use Linux 5.6 or later, with kernel.yama.ptrace_scope below 3, and allow process_vm_readv and pidfd_getfd in any seccomp profile.")
	case !runners.Sandbox.Nests():
		e.problem("sandbox", Warning, "It works, but with no namespaces inside it, so each call starts its own interpreter, which is slower.",
			"On Ubuntu, set kernel.apparmor_restrict_unprivileged_userns to 0.")
	default:
		e.note("sandbox", OK, "A Python skill ran in it, with %s, and reached a host that it declares.", interpreter)
	}
	if exec.CommandContext(ctx, interpreter, "-I", "-c", "import pip").Run() != nil {
		e.problem("sandbox", Warning, interpreter+" has no pip, so no skill can have packages.", "Install python3-pip.")
	}
}

// runTrial returns why the skill could not connect, or "".
func runTrial(ctx context.Context, runners *runner.Set, address *net.TCPAddr) (unconnected string, err error) {
	skills, findings := manifest.Read(manifest.FromParts(fmt.Appendf(nil, trialSpec, address), []byte(trialCode), nil))
	if err := findings.Refusal(); err != nil {
		return "", err
	}
	runnable, err := runners.Ready(ctx, skills[0])
	if err != nil {
		return "", err
	}
	reply := runners.RunOnce(ctx, runnable, nil, fmt.Appendf(nil, `{"port": %d}`, address.Port))
	if reply.Outcome != gateway.Succeeded {
		return "", errors.New(strings.TrimSpace(reply.Err.Message + " " + reply.Log))
	}
	var answer struct{ Unconnected string }
	if err := json.Unmarshal(reply.Data, &answer); err != nil || answer.Unconnected == "" {
		return "", err
	}
	return strings.Join(append([]string{answer.Unconnected + "."}, reply.Blocked...), " "), nil
}
