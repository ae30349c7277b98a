package manifest

import (
	"cmp"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	hostForm     = regexp.MustCompile(`^[a-z0-9_]([a-z0-9_.-]{0,251}[a-z0-9])?$`)
	variableForm = regexp.MustCompile(`^[A-Za-z_]\w{0,99}$`)
	settingForm  = regexp.MustCompile(`^[A-Za-z_][\w.-]{0,99}$`)
	// The sandbox and the interpreter own these variables.
	reservedVariable = regexp.MustCompile(`^(PATH|HOME|TMPDIR|LD_\w+|PYTHON[A-Z]+|AGENT_SKILL_\w+)$`)
)

func (r *reader) readSecurity() {
	policy := r.at("security_policy")
	class := policy.field("data_classification").oneOf(string(Public), string(Internal), string(Confidential), string(Restricted))
	r.m.Security = Security{
		RequiresAuth:   policy.field("requires_auth").flag(),
		AllowedRoles:   policy.field("allowed_roles").words(value.word),
		Classification: cmp.Or(Classification(class), Internal),
		Egress:         policy.field("egress").words(value.destination),
		MarkResults:    policy.field("mark_results").flag(),
	}
}

func (v value) destination() string {
	written := strings.ToLower(v.text(maxLine))
	host, port, err := net.SplitHostPort(written)
	if err != nil {
		host, port = written, "1"
	}
	_, notAddress := netip.ParseAddr(host)
	number, err := strconv.ParseUint(port, 10, 16)
	if written != "" && (err != nil || number == 0 || notAddress != nil && !hostForm.MatchString(host)) {
		v.refuse("cannot be "+quote(written), "Name one host, with or without a port, such as api.example.com or db.internal:5432.")
	}
	return written
}

func (r *reader) readVariables() {
	names := slices.Concat(
		r.anywhere("required_env_vars").words(func(v value) string {
			return v.unreserved(v.matching(variableForm, `Use letters, digits and "_", such as API_KEY.`))
		}),
		r.at("prerequisites").words(func(v value) string {
			setting := v.matching(settingForm, "Name a setting, such as config.llm.api_key.")
			return v.unreserved(strings.ToUpper(identifier(setting)))
		}))
	for _, name := range names {
		if !slices.Contains(r.m.EnvVars, name) {
			r.m.EnvVars = append(r.m.EnvVars, name)
		}
	}
}

func (v value) unreserved(name string) string {
	if reservedVariable.MatchString(name) {
		v.refuse("names "+name+", which the sandbox sets", "Choose another name.")
	}
	return name
}

// identifier spells a name as Python or a shell must.
func identifier(name string) string { return strings.NewReplacer("-", "_", ".", "_").Replace(name) }
