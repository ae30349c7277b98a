package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
)

var errNotWrittenOut = errors.New("the field comes from an alias or a reference")

// Revision is a new description for a skill or, if Parameter is set, for that property of its input.
type Revision struct{ Parameter, Description string }

// edit sets the text at a path of keys in a file.
type edit struct {
	file string
	keys []string
	text string
}

// Revise returns one skill's files with the revision made and the version set, in whatever layout
// the author used. Comments and the order of fields are kept.
func Revise(files bundle.Files, version string, revision Revision) (bundle.Files, error) {
	skills, _ := Read(files)
	if len(skills) != 1 {
		return nil, fault.New(fault.Conflict, "The skill's files no longer read as one skill. Make the change by hand.")
	}
	s := skills[0]
	edits := []edit{s.edit("/description", revision.Description)}
	if revision.Parameter != "" {
		edits[0] = s.edit("/input_schema", revision.Description, "properties", revision.Parameter, "description")
	}
	// A SKILL.md need not state its version.
	if s.places["/version"] != nil {
		edits = append(edits, s.edit("/version", version))
	}
	revised := maps.Clone(files)
	for _, e := range edits {
		content, err := e.apply(Text(revised[e.file]))
		if err != nil {
			return nil, fault.New(fault.Conflict, "%s cannot be edited for you, since %v. Make the change by hand.", path.Base(e.file), err)
		}
		revised[e.file] = content
	}
	return revised, nil
}

func (s Skill) edit(pointer, text string, inside ...string) edit {
	place := s.places[pointer]
	if place == nil {
		return edit{file: s.Source}
	}
	// A schema in a file of its own is at no path in the manifest.
	return edit{place.file, append(s.places[""].pathTo(place), inside...), text}
}

func (n *node) pathTo(target *node) []string {
	for _, key := range n.keys {
		if n.fields[key] == target {
			return []string{key}
		}
		if rest := n.fields[key].pathTo(target); rest != nil {
			return append([]string{key}, rest...)
		}
	}
	return nil
}

func (e edit) apply(source string) ([]byte, error) {
	switch {
	case len(e.keys) == 0:
		return nil, errNotWrittenOut
	case isSkillMarkdown(e.file):
		header, body, _ := splitFrontMatter(source)
		revised, err := e.inYAML(header, isFrontMatterProse)
		return slices.Concat([]byte("---\n"), revised, []byte("---\n"+body)), err
	case strings.EqualFold(path.Ext(e.file), ".json") || json.Valid([]byte(source)):
		return e.inJSON(source)
	}
	return e.inYAML(source, isProseKey)
}

func (e edit) inJSON(source string) ([]byte, error) {
	root, problem := new(parser).parse(e.file, source)
	if problem != nil {
		return nil, errors.New(problem.Reason)
	}
	parent, last := root, e.keys[len(e.keys)-1]
	for _, key := range e.keys[:len(e.keys)-1] {
		if parent = parent.fields[key]; parent == nil || parent.kind != mapNode {
			return nil, errNotWrittenOut
		}
	}
	if !parent.has(last) {
		parent.set(last, &node{})
	}
	*parent.fields[last] = node{kind: stringNode, text: e.text}
	var out bytes.Buffer
	err := json.Indent(&out, root.json(), "", "  ")
	return append(out.Bytes(), '\n'), err
}

func (e edit) inYAML(source string, prose func(indent int, key string) bool) ([]byte, error) {
	documents, err := loadLeniently(source, prose)
	if err != nil {
		return nil, err
	} else if len(documents) == 0 {
		return nil, errNotWrittenOut
	}
	field := documents[0].Content[0]
	for i, key := range e.keys {
		// What has an anchor may be used elsewhere too.
		if field.Kind != yaml.MappingNode || field.Anchor != "" {
			return nil, errNotWrittenOut
		}
		child := yamlField(field, key)
		if child == nil && i < len(e.keys)-1 {
			return nil, errNotWrittenOut
		} else if child == nil {
			child = &yaml.Node{}
			field.Content = append(field.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, child)
		}
		field = child
	}
	field.SetString(e.text)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(documents[0]), encoder.Close())
	return out.Bytes(), err
}

func yamlField(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}
