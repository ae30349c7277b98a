package manifest

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"skillyard/internal/fault"
)

// Overrides are an owner's values for some of the Settings, by name, written as in a manifest.
type Overrides map[string]string

// Setting is a field of the manifest that can be overridden with no release.
type Setting struct {
	Name, Label, Hint string
	read              func(value, *Manifest)
	// Of writes a manifest's value.
	Of func(*Manifest) string
}

// TimeoutSetting names the time limit.
const TimeoutSetting = "timeout_ms"

const noRateLimit = "none"

// Settings lists what can be overridden.
var Settings = []Setting{
	wholeSetting(TimeoutSetting, "Time limit in ms", "For the whole call.", timeoutSpan, func(m *Manifest) *int { return &m.Limits.TimeoutMS }),
	{"max_retries", "Retries", "Within the time limit.", readRetries, func(m *Manifest) string { return strconv.Itoa(m.Limits.MaxRetries) }},
	{"rate_limit", "Rate limit", "For each team: 10/minute, or none.", readRateLimit, func(m *Manifest) string { return m.Limits.Rate.written() }},
	wholeSetting("max_concurrency", "Calls at once", "0 leaves it to the server.", concurrencySpan, func(m *Manifest) *int { return &m.Limits.MaxConcurrency }),
	wholeSetting(memorySetting, "Memory in MB", "For each call.", memorySpan, func(m *Manifest) *int { return &m.Limits.MemoryMB }),
	{"failure_threshold", "Failures that open the breaker", "5 in a row, or a rate such as 0.15.", func(v value, m *Manifest) { v.threshold(&m.Breaker) }, writeThreshold},
	wholeSetting("rolling_window_ms", "Window for a rate, in ms", "Unused by a count in a row.", windowSpan, func(m *Manifest) *int { return &m.Breaker.WindowMS }),
	wholeSetting("reset_timeout_sec", "Seconds that it stays open", "Then trial calls go through.", resetSpan, func(m *Manifest) *int { return &m.Breaker.ResetSec }),
	wholeSetting("half_open_threshold", "Trial calls that close it", "All must succeed.", trialsSpan, func(m *Manifest) *int { return &m.Breaker.HalfOpen }),
}

const memorySetting = "memory_mb"

// workflowSettings leaves out retries and the breaker, which only a workflow's steps have.
var workflowSettings = []string{TimeoutSetting, "rate_limit", "max_concurrency"}

// Affects reports whether the setting means anything to a skill.
func (s Setting) Affects(m *Manifest) bool {
	if m.Durable() {
		return slices.Contains(workflowSettings, s.Name)
	}
	return s.Name != memorySetting || m.Kind == Python || m.Kind == WASM
}

func wholeSetting(name, label, hint string, allowed span, field func(*Manifest) *int) Setting {
	return Setting{
		Name: name, Label: label, Hint: hint,
		read: func(v value, m *Manifest) { *field(m) = v.wholeIn(allowed, *field(m)) },
		Of:   func(m *Manifest) string { return strconv.Itoa(*field(m)) },
	}
}

func readRetries(v value, m *Manifest) {
	if m.Limits.MaxRetries == 0 && m.Limits.RetryBackoffMS == 0 {
		m.Limits.RetryBackoffMS = defaultBackoffMS
	}
	m.Limits.MaxRetries = v.whole(0, maxRetries, m.Limits.MaxRetries)
}

func readRateLimit(v value, m *Manifest) {
	if m.Limits.Rate = (RateLimit{}); !strings.EqualFold(v.node.text, noRateLimit) {
		m.Limits.Rate = v.rate()
	}
}

func (r RateLimit) written() string {
	if r.Calls == 0 {
		return noRateLimit
	}
	return strconv.Itoa(r.Calls) + "/" + map[int]string{1: "second", 60: "minute", 3600: "hour", daySec: "day"}[r.PerSeconds]
}

func writeThreshold(m *Manifest) string {
	if m.Breaker.FailureRate > 0 {
		return strconv.FormatFloat(m.Breaker.FailureRate, 'f', -1, 64)
	}
	return strconv.Itoa(m.Breaker.Failures)
}

// set reads a value by the manifest's own rules.
func (s Setting) set(m *Manifest, written string) Findings {
	field := &node{kind: stringNode, text: written}
	r := newReader(field, deadline{})
	s.read(value{r: r, node: field, near: field, pointer: "/" + s.Name}, m)
	return r.findings
}

// With returns the overrides after some changes to those of a skill with this manifest. An empty value removes one.
func (o Overrides) With(changes Overrides, m *Manifest) (Overrides, error) {
	after := Overrides{}
	maps.Copy(after, o)
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		at := slices.IndexFunc(Settings, func(s Setting) bool { return s.Name == name })
		if at < 0 {
			return nil, fault.Field("overrides", "%s cannot be overridden. These can: %s.", quote(name), strings.Join(SettingNames(), ", "))
		}
		setting, written := Settings[at], strings.TrimSpace(changes[name])
		if written == "" {
			delete(after, name)
			continue
		}
		if !setting.Affects(m) {
			what := "a skill of the kind " + string(m.Kind)
			if m.Durable() {
				what = "a workflow"
			}
			return nil, fault.Field(name, "%s has no effect on %s.", quote(name), what)
		}
		var scratch Manifest
		if findings := setting.set(&scratch, written); len(findings) > 0 {
			return nil, fault.Field(name, "%s %s", findings[0].Reason, findings[0].Fix)
		}
		after[name] = setting.Of(&scratch)
	}
	return after, nil
}

// SettingNames lists the names of the Settings.
func SettingNames() (names []string) {
	for _, s := range Settings {
		names = append(names, s.Name)
	}
	return names
}

// Over returns a copy of a manifest with the overrides in force. They have been through With.
func (o Overrides) Over(declared *Manifest) *Manifest {
	if len(o) == 0 {
		return declared
	}
	tuned := *declared
	for _, s := range Settings {
		if written, ok := o[s.Name]; ok {
			_ = s.set(&tuned, written)
		}
	}
	return &tuned
}
