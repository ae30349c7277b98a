package cli

import (
	"fmt"
	"strings"

	"skillyard/internal/manifest"
)

// findingsText writes findings as compilers do, so that editors can jump to them.
func findingsText(findings manifest.Findings) string {
	var lines strings.Builder
	for _, f := range findings {
		place := f.File
		if f.Line > 0 {
			place = fmt.Sprintf("%s:%d", f.File, f.Line)
		}
		fmt.Fprintf(&lines, "%s: %s: %s [%s]\n", oneLine(place), f.Severity, indented(f.Reason), f.Rule)
		if f.Fix != "" {
			fmt.Fprintf(&lines, "    Fix: %s\n", indented(f.Fix))
		}
	}
	return lines.String()
}

func indented(s string) string { return strings.ReplaceAll(strings.TrimSpace(s), "\n", "\n    ") }

func (t Terminal) findings(findings manifest.Findings) {
	if len(findings) > 0 {
		t.say("%s", strings.TrimSuffix(findingsText(findings), "\n"))
	}
}

var (
	annotationLevels = map[manifest.Severity]string{manifest.Error: "error", manifest.Warning: "warning"}
	annotationText   = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationField  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotations writes findings as the workflow commands of GitHub Actions.
func (t Terminal) annotations(findings manifest.Findings) {
	for _, f := range findings {
		level, ok := annotationLevels[f.Severity]
		if !ok {
			level = "notice"
		}
		t.say("::%s file=%s,line=%d,title=%s::%s", level, annotationField.Replace(f.File), max(f.Line, 1),
			annotationField.Replace(f.Rule), annotationText.Replace(strings.TrimSpace(f.Reason+"\n"+f.Fix)))
	}
}
