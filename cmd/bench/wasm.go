package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"

	"skillyard/internal/bundle"
	"skillyard/internal/money"
	"skillyard/internal/runner/wasm/wasmtest"
)

const goEcho = `package main

import (
	"encoding/json"
	"os"
)

func main() {
	var input map[string]any
	if json.NewDecoder(os.Stdin).Decode(&input) != nil || json.NewEncoder(os.Stdout).Encode(input) != nil {
		os.Exit(1)
	}
}
`

// wasmCalls sets two paid modules beside a warm Python skill: a small one, and one with Go's runtime in it.
func wasmCalls(ctx context.Context, r *rig, o options) error {
	built, err := r.buildGoEcho(ctx)
	if err != nil {
		return err
	}
	python, err := r.shop(ctx, "warm-python", "", echoCode)
	if err != nil {
		return err
	}
	python.name = "warm-python"
	small, goModule := *python, *python
	err = errors.Join(r.moduleShop(ctx, &small, echoManifest, "small-module", wasmtest.Echo()), r.moduleShop(ctx, &goModule, echoManifest, "go-module", built))
	if err != nil {
		return err
	}
	targets := []*target{python, &small, &goModule}
	err = compare(ctx, o, []int{1, 32}, targets...)
	for _, t := range targets {
		err = errors.Join(err, r.admin.checkBooks(ctx, t.name, money.Amount(t.successes)*price))
	}
	return err
}

func (r *rig) buildGoEcho(ctx context.Context) ([]byte, error) {
	source := filepath.Join(r.dir, "go-echo")
	err := errors.Join(os.MkdirAll(source, 0o700),
		os.WriteFile(filepath.Join(source, "go.mod"), []byte("module echo\n\ngo 1.21\n"), 0o600),
		os.WriteFile(filepath.Join(source, "main.go"), []byte(goEcho), 0o600))
	if err != nil {
		return nil, err
	}
	return wasmtest.BuildGo(ctx, source)
}

// moduleShop is shop for a module. It points t at the new skill, whose manifest has a %s for the name.
func (r *rig) moduleShop(ctx context.Context, t *target, manifest, name string, module []byte) error {
	archive, err := bundle.Files{"skill.yaml": fmt.Appendf(nil, manifest+"module: skill.wasm\n", name), "skill.wasm": module}.Zip()
	if err != nil {
		return err
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("bundle", "skill.zip")
	if err != nil {
		return err
	}
	_, err = part.Write(archive)
	seller := name + "-seller"
	err = errors.Join(err, form.Close(), r.admin.post(ctx, "/teams", map[string]string{"slug": seller, "name": seller}, nil),
		r.admin.send(ctx, http.MethodPost, "/teams/"+seller+"/skills", form.FormDataContentType(), body.Bytes(), nil))
	if err != nil {
		return err
	}
	t.name, t.path = name, "/api/v1/skills/"+name+"/invoke"
	t.token, err = r.admin.addBuyer(ctx, name+"-buyer", name)
	return err
}
