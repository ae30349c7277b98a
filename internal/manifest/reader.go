package manifest

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"skillyard/internal/schema"
	"skillyard/internal/text"
)

// maxFindings keeps the answer to a hopeless file short. Errors and the rest are counted apart.
const maxFindings = 50

// reader fills in one manifest from one document. Each field that it asks for becomes a known
// field, so that whatever is left over can be reported with no second list of names.
type reader struct {
	m        *Manifest
	top      value
	findings Findings
	errors   int
	deadline deadline
	// asked holds the names looked for in each mapping, and mappings their order.
	asked    map[*node][]string
	mappings []value
	// places maps a field's native pointer to where the author wrote it.
	places map[string]*node

	input, output *schema.Schema
}

func newReader(root *node, deadline deadline) *reader {
	r := &reader{m: &Manifest{}, deadline: deadline, asked: map[*node][]string{}, places: map[string]*node{"": root}}
	r.top = value{r: r, node: root, near: root}
	return r
}

func (r *reader) add(f Finding) {
	count := len(r.findings) - r.errors
	if f.Severity == Error {
		count = r.errors
	}
	if count >= maxFindings || slices.Contains(r.findings, f) {
		return
	}
	if f.Severity == Error {
		r.errors++
	}
	r.findings = append(r.findings, f)
}

// at finds a field by its native path, such as "sla/p99_ms", or by one of its other paths.
func (r *reader) at(native string, aliases ...string) value {
	var found value
	for i, route := range append([]string{native}, aliases...) {
		v := r.top
		for name := range strings.SplitSeq(route, "/") {
			v = v.field(name)
		}
		switch {
		case i == 0 || v.given() && !found.given():
			found = v
		case v.given() && !slices.Equal(v.json(), found.json()):
			v.conflictsWith(found)
		}
	}
	if found.given() {
		r.places["/"+native] = found.node
	}
	return found
}

// reportUnknown warns of every field that nothing asked for.
func (r *reader) reportUnknown() {
	for _, mapping := range r.mappings {
		for _, key := range mapping.node.keys {
			if len(r.findings)-r.errors >= maxFindings {
				return
			}
			if !slices.Contains(r.asked[mapping.node], key) {
				unknown := mapping.child(key, mapping.node.fields[key])
				unknown.report(Warning, "unknown-field", unknown.label()+" is not a known field, so it has no effect.",
					r.suggest(key, r.asked[mapping.node]))
			}
		}
	}
}

// homes names the section of the fields that are most often put in the wrong place.
var homes = map[string][]string{
	"runtime_constraints": {"timeout_ms", "max_retries", "retry_backoff_ms", "idempotent", "max_concurrency", "memory_mb", "cache_ttl_sec", "max_pending_sec"},
	"security_policy":     {"requires_auth", "allowed_roles", "data_classification", "egress", "mark_results"},
	"billing_metrics":     {"unit", "base_cost_cents", "max_units"},
	"endpoints":           {"http", "mcp", "tool", "headers", "oauth", "basic", "request"},
}

func (r *reader) suggest(key string, known []string) string {
	for _, section := range slices.Sorted(maps.Keys(homes)) {
		if slices.Contains(homes[section], key) && slices.Contains(r.asked[r.top.node], section) {
			return fmt.Sprintf("Move it under %q.", section)
		}
	}
	return fmt.Sprintf("The nearest known field is %q. Rename or remove it.", Nearest(key, known))
}

// Nearest returns the known word that is most like the given one, or "" if none is known.
func Nearest(word string, known []string) string {
	word = NameKey(text.Clip(word, 64))
	best, bestScore := "", 0
	for _, candidate := range known {
		key := NameKey(candidate)
		score := editDistance(word, key)
		if len(word) > 3 && len(key) > 3 && (strings.HasPrefix(key, word) || strings.HasPrefix(word, key)) {
			score = min(score, 2)
		}
		if best == "" || score < bestScore {
			best, bestScore = candidate, score
		}
	}
	return best
}

// Resembles reports whether a word could be a slip for a known one.
func Resembles(word, known string) bool {
	word, known = NameKey(word), NameKey(known)
	allowed := max(2, len(known)/4)
	return max(len(word)-len(known), len(known)-len(word)) <= allowed && editDistance(word, known) <= min(allowed, len(known)/2)
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func quote(s string) string { return fmt.Sprintf("%q", text.Clip(s, 80)) }

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
