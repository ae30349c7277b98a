package manifest

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
)

const mainFile = "main.py"

// readKind decides where the skill runs. Steps and modules are explicit; code wins over an endpoint.
func (d *draft) readKind() {
	m := d.m
	steps, module, endpoints := d.at("steps"), d.at("module"), d.at("endpoints")
	mode := d.anywhere("execution_mode")
	edge := mode.oneOf("edge") != ""
	remote := endpoints.field("http").given() || endpoints.field("mcp").given()
	explicit := slices.DeleteFunc([]value{steps, module, endpoints}, func(v value) bool { return !v.given() })
	if len(explicit) > 1 {
		explicit[1].conflictsWith(explicit[0])
	}
	instructions := path.Join(d.dir(), skillMarkdown)
	switch {
	case len(m.Steps) > 0:
		m.Kind = Steps
	case module.given():
		m.Kind, d.program = WASM, d.findModule(module)
	case m.Endpoints.MCP != "":
		m.Kind = MCP
	case m.Name == "": // the code is found by the name, which has its own finding
	case d.findCode(remote && !edge):
		m.Kind = Python
	case remote:
		m.Kind = HTTP
	case ownsFolder(d.source) && d.repo.files.Has(instructions):
		m.Kind, d.program = Instructions, instructions
	default:
		d.top.report(Error, "nothing-to-run", "The skill has nothing to run.",
			fmt.Sprintf(`Put %s beside the manifest, or give "endpoints.http", "endpoints.mcp", "module" or "steps".`, d.expectedCode()))
	}
	local := m.Kind == Python || m.Kind == WASM || m.Kind == ""
	if edge && !local {
		mode.refuse("is edge, but the bundle holds no code for this skill", "Add "+d.expectedCode()+", or remove the field.")
	} else if m.Edge = edge; edge {
		d.checkEdge(mode)
	} else if m.Kind == WASM {
		d.checkModule()
	}
	if memory := d.limit("memory_mb"); memory.given() && !local {
		memory.refuse("cannot be enforced, since this skill has no code here", "Remove it.")
	}
	if m.Kind == Python && remote {
		endpoints.report(Warning, "unused-endpoint", "The bundle holds the skill's code, so that runs and the endpoint is not called.",
			"Remove the code to use the endpoint, or remove the endpoint.")
	}
}

func (d *draft) expectedCode() string {
	if d.descriptor {
		return mainFile
	}
	return identifier(d.m.Name) + ".py"
}

func (d *draft) findModule(module value) string {
	written := module.require("skill.wasm").text(maxLine)
	file := path.Join(d.dir(), strings.ReplaceAll(written, `\`, "/"))
	switch content, ok := d.repo.files[file]; {
	case written == "":
	case !ok:
		module.refuse("names "+quote(written)+", which is not in the bundle", "Build it, and give its path from the manifest's folder.")
	case !bytes.HasPrefix(content, []byte("\x00asm\x01\x00\x00\x00")):
		module.refuse("is not a WebAssembly module", "Build it for WASI preview 1, such as with GOOS=wasip1 GOARCH=wasm.")
	default:
		return file
	}
	return ""
}

// findCode sets the entry point, and reports whether the skill has code. If the code is optional,
// a file with no entry point is passed over: it may well be the server behind the endpoint.
func (d *draft) findCode(optional bool) bool {
	named, others := d.codeCandidates()
	if d.descriptor && d.repo.files.Has(path.Join(d.dir(), mainFile)) {
		d.program, d.m.Entry = path.Join(d.dir(), mainFile), Entry{Convention: Script}
		if d.repo.module(d.program).defines["execute"] {
			d.m.Entry = Entry{Function: "execute", Convention: Execute}
		}
		d.checkEncoding()
		return true
	}
	runnable := func(file string) bool { return d.repo.module(file).entryPoint(d.m.Name) != "" }
	others = slices.DeleteFunc(others, func(file string) bool {
		defines := d.repo.module(file).defines
		return !defines["execute"] && !defines[identifier(d.m.Name)]
	})
	switch i := slices.IndexFunc(named, runnable); {
	case i >= 0:
		d.program = named[i]
	case len(others) == 1:
		d.program = others[0]
	case len(others) > 1:
		d.program = others[0]
		d.note(Error, "entry-point", others[1], fmt.Sprintf("Both this file and %s could be the skill's code.", others[0]),
			"Name the right one "+d.expectedCode()+".")
	case len(named) == 0:
		return false
	case optional:
		d.note(Warning, "entry-point", named[0], d.noEntryPoint()+" The endpoint is called instead.", "Add the function, or leave the file out.")
		return false
	default:
		d.program = named[0]
		d.note(Error, "entry-point", d.program, d.noEntryPoint(), "Define one of them, not inside a class or another block.")
	}
	d.m.Entry = Entry{Function: d.repo.module(d.program).entryPoint(d.m.Name), Convention: Keywords}
	if d.m.Entry.Function == "execute" {
		d.m.Entry.Convention = Execute
	} else if d.top.node.has("parameters_schema") {
		d.m.Entry.Convention = Params
	}
	d.checkEncoding()
	return true
}

func (d *draft) noEntryPoint() string {
	return fmt.Sprintf("The file defines neither %s(…) nor execute(input_data).", identifier(d.m.Name))
}

func (d *draft) checkEncoding() {
	if bytes.IndexByte(d.repo.files[d.program], 0) >= 0 {
		d.note(Error, "syntax", d.program, "The code holds NUL bytes, as UTF-16 does, and Python cannot read it.", "Save the file as UTF-8.")
	}
}

// codeCandidates gives the files named for the skill, best first, and the others in its own folder.
func (d *draft) codeCandidates() (named, others []string) {
	m, own := d.m, ownsFolder(d.source)
	for _, name := range []string{m.Name + "_v" + m.Version, stem(d.source), m.Name, identifier(m.Name)} {
		files := slices.DeleteFunc(slices.Clone(d.repo.code[name]), func(file string) bool {
			return own && !inside(d.dir(), file) || d.repo.inOtherFolder(d.source, file)
		})
		slices.SortStableFunc(files, func(a, b string) int { return d.nearness(b) - d.nearness(a) })
		named = append(named, files...)
	}
	if generic := stem(d.source); !own && generic != "manifest" && generic != "spec" {
		return named, nil
	}
	for _, file := range d.repo.paths {
		switch {
		case path.Ext(file) != ".py" || path.Dir(file) != d.dir() || strings.HasPrefix(path.Base(file), "test_"):
		case path.Base(file) == mainFile:
			named = append(named, file)
		default:
			others = append(others, file)
		}
	}
	return named, others
}

// nearness ranks a file by how much of its path it shares with the manifest, then by its folder.
func (d *draft) nearness(file string) int {
	score := 4 * len(strings.TrimPrefix(commonDir(d.source, file), "."))
	switch dir := path.Dir(file); {
	case dir == d.dir():
		score += 2
	case path.Base(dir) == "executables" || path.Base(dir) == path.Base(d.dir()):
		score++
	}
	return score
}

func (b *repository) module(file string) *module {
	if b.deadline.passed() {
		return &module{}
	}
	if b.modules[file] == nil {
		b.modules[file] = scanModule(b.files[file])
	}
	return b.modules[file]
}
