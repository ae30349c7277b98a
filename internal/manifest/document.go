package manifest

import (
	"encoding/json"
	"fmt"
	"strings"
)

// aliasGrowth is how many times its own size a large document may weigh.
const aliasGrowth = 5

// Document reads YAML or JSON that is not a manifest, by a manifest's rules but with its own limit of
// size. The JSON that it gives keeps the order of the keys and the digits of the numbers.
func Document(content []byte, maxMiB int) (json.RawMessage, *Finding) {
	p := parser{maxBytes: maxMiB << 20, maxWeight: maxDocumentWeight + aliasGrowth*len(content)}
	if len(content) > p.maxBytes {
		return nil, p.problem(1, fmt.Sprintf("The file is larger than %d MiB.", maxMiB), "Split it into smaller ones.")
	}
	text, file := Text(content), "document.yaml"
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		file = "document.json"
	}
	root, problem := p.parse(file, text)
	if problem != nil {
		return nil, problem
	}
	return root.json(), nil
}
