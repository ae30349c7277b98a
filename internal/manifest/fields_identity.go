package manifest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

const (
	fixName    = `Use 1 to 64 letters, digits, "_", "-" and ".", with at least one letter or digit.`
	maxName    = 64
	maxTitle   = 200
	versionNum = `(0|[1-9]\d{0,8})`
)

var (
	nameForm    = regexp.MustCompile(`^[\w.-]*[A-Za-z0-9][\w.-]*$`)
	versionForm = regexp.MustCompile(`^` + versionNum + `\.` + versionNum + `\.` + versionNum + `$`)
	nameMarks   = strings.NewReplacer("_", "", "-", "", ".", "")
)

// NameKey is the form in which skill names must be unique: lower case, without "_", "-" and ".".
func NameKey(name string) string { return nameMarks.Replace(strings.ToLower(name)) }

// ValidName reports whether a skill may have this name.
func ValidName(name string) bool { return len(name) <= maxName && nameForm.MatchString(name) }

func (v value) skillName() string {
	name := v.text(maxLine)
	if name != "" && !ValidName(name) {
		v.refuse("cannot be "+quote(name), fixName)
		return ""
	}
	return name
}

func (v value) version() string {
	written := v.word()
	if written == "" || versionForm.MatchString(written) {
		return written
	}
	fix := "Use three numbers and nothing else, such as 1.0.0."
	if completed := completeVersion(written); completed != "" {
		fix = fmt.Sprintf("Write %s.", completed)
	}
	v.report(Error, "invalid-version", fmt.Sprintf("%s is %s, which is not MAJOR.MINOR.PATCH.", v.label(), quote(written)), fix)
	return ""
}

// completeVersion turns "1.3" or "v2" into a full version, or gives "".
func completeVersion(written string) string {
	loose, err := semver.NewVersion(written)
	if err != nil || !versionForm.MatchString(loose.String()) {
		return ""
	}
	return loose.String()
}

func (r *reader) readIdentity(namedByID bool) {
	m := r.m
	if namedByID {
		id := r.at("id").require("geo.distance")
		m.Name, m.Title = id.skillName(), r.at("title", "name").text(maxTitle)
		r.places["/name"] = id.near
	} else {
		m.Name, m.Title = r.at("name").require("word_stats").skillName(), r.at("title").text(maxTitle)
	}
	m.Version = r.at("version").require("1.0.0").version()
	m.Description = r.at("description").require("Count the words in a text.").text(maxProse)
	// Some teams file skills by layer under "category" and by subject under "domain".
	domain := r.at("domain")
	m.Category, m.Tags = r.at("category").word(), r.at("tags").words(value.word)
	if m.Category == "" {
		m.Category = domain.word()
	} else if subject := domain.word(); subject != "" && subject != m.Category {
		domain.report(Warning, "conflicting-fields", `"domain" has no effect, because "category" is given.`, "Keep one of them.")
	}
	m.Author = r.at("author").text(maxTitle)
	m.Level = r.at("level").oneOf("L0", "L1", "L2", "L3")
}
