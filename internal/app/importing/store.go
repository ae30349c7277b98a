package importing

import (
	"cmp"
	"fmt"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/foreign"
)

// Kind is what an import reads. The values are stored.
type Kind string

// The kinds.
const (
	MCP     Kind = "mcp"
	OpenAPI Kind = "openapi"
)

// Import is a server or document that a team has read.
type Import struct {
	ID     int64
	TeamID int64
	Kind   Kind
	// Identity is the same whenever the same server or document is read.
	Identity string
	// Title is what it calls itself, and Address where its skills are called.
	Title, Address string
	Origin         Origin `gorm:"serializer:json"`
	Document       []byte
	Secrets        []foreign.Secret `gorm:"serializer:json"`
	// Terms, Prefix and RunSize are those of its last run.
	Terms   foreign.Terms `gorm:"serializer:json"`
	Prefix  string
	RunSize int
	// Revision rises when a reading finds a difference.
	Revision int
	// Watch has an MCP server read on the schedule.
	Watch              bool
	ReadAt, NextReadAt time.Time
	// ReadError says why the last try to read it failed. ReadAt is the last that did not.
	ReadError string
	CreatedBy string
	CreatedAt time.Time
}

// TableName tells GORM where imports are.
func (Import) TableName() string { return "skill_imports" }

// lock comes before the catalogue's in a transaction that changes an import or its tools.
func (i *Import) lock(tx db.Tx) error {
	return tx.Lock(fmt.Sprint("import ", i.TeamID, " ", i.Identity))
}

// State is where a tool stands. The database works it out.
type State string

// The states.
const (
	Fresh    State = "new"
	Queued   State = "queued"
	Imported State = "imported"
	Changed  State = "changed"
	Vanished State = "vanished"
	Skipped  State = "skipped"
)

// Tool is one tool or operation of an import.
type Tool struct {
	ID       int64
	ImportID int64
	State    State `gorm:"->"`
	// Key is a tool's name, or an operation such as "GET /pets". Wanted is the name that it asks for.
	Key, Wanted string
	Summary     string
	Notes       []string           `gorm:"serializer:json"`
	Candidate   *foreign.Candidate `gorm:"serializer:json"`
	Digest      string
	// Unfit says why it cannot be published as it is, and Failure why its last run did not publish it.
	Unfit, Failure string
	Offer          *Offer `gorm:"serializer:json"`
	Gone           bool
	Queued         *Order `gorm:"serializer:json"`

	SkillID *int64
	// Name is its skill's, or the one that a new tool would get.
	Name string `gorm:"->"`
	// Version is the last that was made from it, and Published the candidate at that time.
	Version         string
	Published       *foreign.Candidate `gorm:"serializer:json"`
	PublishedDigest string
}

// TableName tells GORM where tools are.
func (Tool) TableName() string { return "skill_import_tools" }

// Offer is the version that a changed tool would be.
type Offer struct {
	Version string   `json:"version"`
	Level   string   `json:"level" enum:"patch,minor,major"`
	Changes []string `json:"changes"`
}

// Order is who asked for a tool to be published, and how.
type Order struct {
	UserID  int64         `json:"user_id"`
	Terms   foreign.Terms `json:"terms"`
	Promote bool          `json:"promote,omitempty"`
}

// tools reads an import's tools in the order they were first seen, without their candidates.
func (i *Import) tools(tx db.Tx) (tools []Tool, err error) {
	err = tx.Raw(`
		SELECT t.id, import_id, state, key, wanted, summary, notes, digest, unfit, failure, offer, gone, queued,
			skill_id, coalesce(s.name, '') AS name, version, published_digest
		FROM skill_import_tools t LEFT JOIN skills s ON s.id = t.skill_id WHERE import_id = ? ORDER BY t.id`, i.ID).Scan(&tools).Error
	return tools, err
}

// namedTools also gives a name to each tool that has no skill yet. All of them take part, so that
// the name in a preview holds whichever are picked.
func (i *Import) namedTools(tx db.Tx) ([]Tool, error) {
	tools, err := i.tools(tx)
	if err != nil {
		return nil, err
	}
	var unnamed []*Tool
	var wanted, keys []string
	for n := range tools {
		if t := &tools[n]; t.SkillID == nil && t.State != Skipped {
			unnamed, wanted = append(unnamed, t), append(wanted, t.Wanted)
		}
	}
	if len(unnamed) == 0 {
		return tools, nil
	}
	err = tx.Table("skills").Pluck("name_key", &keys).Error
	taken := make(foreign.Names, len(keys))
	for _, key := range keys {
		taken[key] = true
	}
	for n, name := range taken.Assign(wanted, i.Prefix) {
		unnamed[n].Name = name
	}
	return tools, err
}

// Clashes reports whether a new tool's name is taken, so that it gets a prefix.
func (t Tool) Clashes() bool { return t.State == Fresh && t.Name != foreign.MendName(t.Wanted) }

// Mends says what had to be changed to make a skill of it.
func (t Tool) Mends() []string {
	switch {
	case t.Clashes():
		return append([]string{"The name " + foreign.MendName(t.Wanted) + " is taken, so it gets a prefix."}, t.Notes...)
	case t.State == Fresh && t.Name != t.Wanted:
		return append([]string{"Its name is mended: a skill's has up to 64 letters, digits, _, - and dots."}, t.Notes...)
	}
	return t.Notes
}

// Reason says why it is skipped, or why its last run did not publish it.
func (t Tool) Reason() string { return cmp.Or(t.Unfit, t.Failure) }
