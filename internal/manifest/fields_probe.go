package manifest

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"skillyard/internal/bundle"
)

const fixCommand = "Run one of the skill's Python files, such as `python main.py --test`."

var (
	commandWord = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"'])+`)
	quotedPart  = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	interpreter = regexp.MustCompile(`^python[\d.]*(\.exe)?$`)
)

// readProbe comes last, since a command is looked for among the skill's own files.
func (r *reader) readProbe(files bundle.Files) {
	section := r.at("health_probe")
	if !section.isMapping() {
		return
	}
	p := &r.m.Probe
	command, address := section.field("command"), section.field("url")
	exitCode, stdout := section.field("expected_exit_code"), section.field("expected_stdout_contains")
	p.URL, p.ExitCode, p.StdoutContains = address.url(), exitCode.whole(0, 255, 0), stdout.text(maxLine)
	switch {
	case address.given():
		for _, other := range []value{command, exitCode, stdout} {
			if other.given() {
				other.conflictsWith(address)
			}
		}
	case !command.require("python main.py --test").given() || r.m.Kind == "":
	case r.m.Kind != Python:
		command.refuse("needs Python code, and this skill has none", `Use "url" instead.`)
	default:
		command.command(p, files)
	}
}

// command splits a command line. No shell runs it, so it may only start Python.
func (v value) command(p *Probe, files bundle.Files) {
	line := v.text(maxLine)
	if strings.ContainsAny(quotedPart.ReplaceAllString(line, ""), "|&;<>`$\"'") {
		v.refuse("needs a shell, and probes run without one", fixCommand)
		return
	}
	var words []string
	for _, word := range commandWord.FindAllString(line, -1) {
		words = append(words, quotedPart.ReplaceAllString(word, "$1$2"))
	}
	if len(words) > 0 && interpreter.MatchString(baseName(words[0])) {
		words = words[1:]
	}
	switch {
	case len(words) > 1 && words[0] == "-m":
		p.Module, p.Args = words[1], words[2:]
	case len(words) > 0 && path.Ext(words[0]) == ".py":
		if p.File, p.Args = probeFile(words[0], v.r.m, files), words[1:]; p.File == "" {
			v.refuse("runs "+quote(baseName(words[0]))+", which is not among the skill's files", fixCommand)
		}
	default:
		v.refuse("does not run a Python file", fixCommand)
	}
}

// probeFile finds the file by its name, since the path is usually one from the author's machine.
func probeFile(written string, m *Manifest, files bundle.Files) string {
	if files.Has(path.Clean(written)) {
		return path.Clean(written)
	}
	name := baseName(written)
	paths := append([]string{m.Entry.File}, files.Paths()...)
	if i := slices.IndexFunc(paths, func(p string) bool { return path.Base(p) == name }); i >= 0 {
		return paths[i]
	}
	// Code that was uploaded on its own has lost its file name.
	if strings.HasPrefix(NameKey(name), NameKey(m.Name)) {
		return m.Entry.File
	}
	return ""
}

func baseName(anyPath string) string { return path.Base(strings.ReplaceAll(anyPath, `\`, "/")) }
