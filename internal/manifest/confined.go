package manifest

import "strings"

// checkModule refuses what a WebAssembly skill asks for and could never get.
func (d *draft) checkModule() {
	if len(d.m.Security.Egress) > 0 {
		d.at("security_policy").field("egress").refuse("cannot be honoured, since a WebAssembly skill has no network", "Remove it, or write the skill in Python.")
	}
	if len(d.m.Dependencies) > 0 {
		d.at("module").refuse("cannot call other skills, and the manifest has dependencies", "Remove them, or join the skills with steps.")
	}
}

// checkEdge refuses what only the server can give a skill.
func (d *draft) checkEdge(mode value) {
	m := d.m
	for _, need := range []struct {
		asked       bool
		what, field string
	}{
		{m.Price.Ceiling() > 0, "a price, and nothing is charged on a device", "billing_metrics"},
		{len(m.EnvVars) > 0, "settings or secrets, which never leave the server", "required_env_vars and prerequisites"},
		{len(m.Security.Egress) > 0, "hosts to reach, and no payload leaves a device", "egress"},
		{len(m.Dependencies) > 0, "other skills to call, which needs the server", "dependencies"},
		{m.Fallback.Skill != "", "a backup skill, which needs the server", "fallback_skill"},
		{m.VersionPolicy.Fallback != "" && m.VersionPolicy.Fallback != m.Version, "a backup version, and a device holds only one", "version_policy.fallback"},
		{m.Security.MarkResults, "marked results, which only the server can sign", "mark_results"},
		{m.Security.NeedsConsent(), "restricted data, and a device keeps no record of purpose and consent", "that data_classification"},
	} {
		if need.asked {
			mode.refuse("is edge, but the skill has "+need.what, "Remove "+need.field+", or remove execution_mode.")
		}
	}
}

// checkEdgePackages comes once the skill has its files. A device has no network to install from.
func (d *draft) checkEdgePackages() {
	if !d.m.Edge {
		return
	}
	for line := range strings.Lines(Text(d.files[d.m.Entry.Requirements])) {
		if wanted, _, _ := strings.Cut(line, "#"); strings.TrimSpace(wanted) != "" {
			d.anywhere("execution_mode").refuse("is edge, but "+requirementsFile+" asks for packages, which a device cannot install",
				"Use only Python's standard library and the skill's own files, or remove execution_mode.")
			return
		}
	}
}
