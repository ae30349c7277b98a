package cli

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"skillyard/internal/scaffold"
)

type newCommand struct {
	Name     string `arg:"" help:"The skill's name: letters, digits, _, - and ."`
	Kind     string `default:"python" enum:"python,go,http,skill-md" help:"python, go (built as WebAssembly), http or skill-md."`
	Dir      string `placeholder:"DIR" predictor:"folder" help:"The folder to write in, if not one named as the skill."`
	Endpoint string `placeholder:"URL" help:"Where an http skill answers. Without it, the skill comes with a sample service."`
	scriptable
}

func (c *newCommand) Run(t Terminal) error {
	if c.Endpoint != "" && c.Kind != scaffold.HTTP {
		return usage("--endpoint goes with --kind http.")
	}
	files, err := scaffold.Skill{Name: c.Name, Kind: c.Kind, Endpoint: c.Endpoint}.Files()
	if err != nil {
		return err
	}
	dir := cmp.Or(c.Dir, c.Name)
	if err := scaffold.Write(dir, files); err != nil {
		return err
	}
	steps := c.nextSteps(dir)
	if c.JSON {
		t.json(map[string]any{"name": c.Name, "kind": c.Kind, "dir": dir, "files": files.Paths(), "next_steps": steps})
	} else {
		t.say("Wrote %s in %s. Next:\n\n  %s", strings.Join(files.Paths(), ", "), dir, strings.Join(steps, "\n  "))
	}
	return nil
}

func (c *newCommand) nextSteps(dir string) (steps []string) {
	try := "skillyard try " + shellPath(dir)
	if c.Kind != scaffold.SkillMD {
		try += ` --input '{"name": "world"}'`
	}
	if c.Kind == scaffold.Go {
		steps = append(steps, "GOOS=wasip1 GOARCH=wasm go build -C "+shellPath(dir)+" -o "+scaffold.Module+" .")
	}
	if c.Kind == scaffold.HTTP && c.Endpoint == "" {
		steps = append(steps, "python3 "+shellPath(filepath.Join(dir, scaffold.SampleService))+" &")
		try += " --allow-egress 127.0.0.1"
	}
	return append(steps, try, "skillyard validate "+shellPath(dir), "skillyard publish "+shellPath(dir))
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// shellPath writes a path so that it can be pasted into a command.
func shellPath(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
