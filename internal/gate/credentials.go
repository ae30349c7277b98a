package gate

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"skillyard/internal/manifest"
)

// maxCredentialsPerFile keeps a file full of keys from filling the report.
const maxCredentialsPerFile = 10

// credentialKind is a shape of secret. Its pattern is tried only on lines that hold one of its
// clues, in lower case. If the pattern has a group, the group must also look like a real secret.
type credentialKind struct {
	name    string
	clues   []string
	pattern *regexp.Regexp
}

var credentialKinds = []credentialKind{
	{"a private key", []string{"private key"}, regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\\n|\s*$|\s*[A-Za-z0-9+/]{16})`)},
	{"an AWS access key", []string{"akia", "asia"}, regexp.MustCompile(`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`)},
	{"a GitHub token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, regexp.MustCompile(`\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})`)},
	{"a GitLab token", []string{"glpat-"}, regexp.MustCompile(`\bglpat-[\w-]{20,}`)},
	{"a Slack token", []string{"xox"}, regexp.MustCompile(`\bxox[abprs]-\d[A-Za-z0-9-]{15,}`)},
	{"a Google API key", []string{"aiza"}, regexp.MustCompile(`\bAIza[\w-]{35}`)},
	{"a Stripe key", []string{"k_live_"}, regexp.MustCompile(`\b[sr]k_live_[A-Za-z0-9]{16,}`)},
	{"a model provider's API key", []string{"sk-"}, regexp.MustCompile(`\bsk-(?:[a-z0-9]{2,8}-){0,2}[\w-]{0,40}[A-Za-z0-9]{20,}`)},
	{"a Skillyard key", []string{"syk_", "syt_"}, regexp.MustCompile(`\bsy[kt]_[A-Z2-7]{26}\b`)},
	{"a signed token", []string{"eyj"}, regexp.MustCompile(`\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`)},
	{"a password in a URL", []string{"://"}, regexp.MustCompile(`\b[a-z][a-z0-9+]*://[^\s:/@"']*:([^\s/@"']{6,})@`)},
	{"a bearer token", []string{"bearer "}, regexp.MustCompile(`\bBearer ([\w.~+/=-]{20,})`)},
	{"a password in a header", []string{"basic "}, regexp.MustCompile(`(?i:authorization)\W+Basic [A-Za-z0-9+/]{12,}`)},
	{"a password or key", secretClues, regexp.MustCompile(`(?i)` + secretName + `["']?\s*(?::\s*str\s*=|[:=])\s*(?:["']([!#-&(-~]{8,})["']|([\w+/=-]{20,})\s*$)`)},
	{"a password or key", secretClues, regexp.MustCompile(`^(?:export )?[A-Z0-9_]*(?i:` + secretName + `)=([!#-&*-~]{8,})\s*$`)},
}

const secretName = `(?:password|passwd|secret|(?:api|access|secret|private|app)[_-]?key|token)`

var (
	secretClues = []string{"passw", "secret", "key", "token"}
	// notSecret is a placeholder, a path, an address or a pattern.
	notSecret = regexp.MustCompile(`(?i)[<>{}\[\]\\]|^[$%^~.]|^/[\w.-]+/|^arn:|://|\*\*\*|\.\.\.|your|example|sample|dummy|fake|placeholder|change_?me|redacted|^test`)
	// vouchedFor is the author's word, in a comment, that a line only looks like a secret.
	vouchedFor = regexp.MustCompile(`(?i)#.*\bnot a secret\b`)
	blankedOut = regexp.MustCompile(`(?i)x{8}`)
	identifier = regexp.MustCompile(`^[a-z]+\d{0,2}(?:[_.-][a-z]*\d{0,2})+$|^[A-Z]+\d{0,2}(?:_[A-Z]*\d{0,2})+$`)
)

func checkCredentials(_ context.Context, skill *manifest.Skill) (findings manifest.Findings, _ error) {
	for _, name := range skill.Files.Paths() {
		severity, fix := manifest.Error, "Revoke it. Name it in required_env_vars, and keep its value among the team's secrets. If it only looks like a password, add the comment \"# not a secret\"."
		if isProse(name) {
			severity, fix = manifest.Warning, "If it is real, revoke it and write a placeholder such as <your key>."
		}
		for _, hit := range findCredentials(skill.Files[name]) {
			findings = append(findings, manifest.Finding{
				Severity: severity, Rule: RuleCredential, File: path.Join(skill.Root, name), Line: hit.line,
				Reason: fmt.Sprintf("This line holds what looks like %s.", hit.kind), Fix: fix,
			})
		}
	}
	return findings, nil
}

func isProse(name string) bool {
	name = strings.ToLower(path.Base(name))
	return name != "requirements.txt" && slices.Contains([]string{".md", ".mdx", ".markdown", ".rst", ".txt"}, path.Ext(name)) || name == "readme"
}

type credentialHit struct {
	line int
	kind string
}

func findCredentials(content []byte) (hits []credentialHit) {
	text := manifest.Text(content)
	if strings.ContainsRune(text, 0) {
		return nil // Not text.
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		lower := strings.ToLower(line)
		i := slices.IndexFunc(credentialKinds, func(kind credentialKind) bool { return kind.isIn(line, lower) })
		if i < 0 {
			continue
		}
		if hits = append(hits, credentialHit{number, credentialKinds[i].name}); len(hits) == maxCredentialsPerFile {
			break
		}
	}
	return hits
}

func (k credentialKind) isIn(line, lower string) bool {
	if !slices.ContainsFunc(k.clues, func(clue string) bool { return strings.Contains(lower, clue) }) {
		return false
	}
	return slices.ContainsFunc(k.pattern.FindAllStringSubmatch(line, -1), func(match []string) bool {
		return !blankedOut.MatchString(match[0]) && (len(match) == 1 || looksSecret(strings.Join(match[1:], "")) && !vouchedFor.MatchString(line))
	})
}

// looksSecret tells a value from a placeholder, a word or a variable's name.
func looksSecret(value string) bool {
	return strings.ContainsAny(value, "0123456789") && !notSecret.MatchString(value) && !identifier.MatchString(value)
}
