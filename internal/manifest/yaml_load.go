package manifest

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// questionStandIn is a noncharacter, which Unicode sets aside for such use.
const questionStandIn = "\uFDD0"

// explicitKey is the one place where "?" is syntax, once it has been given its stand-in.
var explicitKey = regexp.MustCompile(`(?m)^( *(?:- +)*)` + questionStandIn + `(\s)`)

// loadLeniently is loadYAML for a file that a person wrote, whose sentences may lack their quotes.
func loadLeniently(source string, prose func(indent int, key string) bool) ([]*yaml.Node, error) {
	if documents, err := loadYAML(source); err == nil {
		return documents, nil
	}
	return loadYAML(quoteProse(source, prose))
}

// loadYAML leaves aliases unexpanded, and drops empty documents. It takes {message: Go on?}, which
// YAML 1.2 allows and the library does not.
func loadYAML(source string) ([]*yaml.Node, error) {
	documents, err := decodeYAML(source)
	if err == nil || !strings.Contains(source, "?") || strings.Contains(source, questionStandIn) {
		return documents, err
	}
	documents, err = decodeYAML(explicitKey.ReplaceAllString(strings.ReplaceAll(source, "?", questionStandIn), "$1?$2"))
	restoreQuestions(documents)
	return documents, err
}

func restoreQuestions(nodes []*yaml.Node) {
	for _, n := range nodes {
		for _, written := range []*string{&n.Value, &n.HeadComment, &n.LineComment, &n.FootComment} {
			*written = strings.ReplaceAll(*written, questionStandIn, "?")
		}
		restoreQuestions(n.Content)
	}
}

func decodeYAML(source string) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for len(documents) < 2 {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && document.Content[0].ShortTag() != "!!null" {
			documents = append(documents, &document)
		}
	}
	return documents, nil
}
