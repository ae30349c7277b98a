package ledger

import "skillyard/internal/money"

// storedFigure is a line or, without a kind, a balance or a section's total. Its JSON is a stored
// format. Amounts are in millionths, since a total may be larger than an Amount's text allows.
type storedFigure struct {
	Part     string `json:"part"`
	Kind     Kind   `json:"kind"`
	SkillID  int64  `json:"skill_id"`
	Skill    string `json:"skill"`
	Corrects string `json:"corrects"`
	Calls    int64  `json:"calls"`
	Exact    int64  `json:"exact"`
	Rounded  int64  `json:"rounded"`
}

// Section finds "funds", "costs" or "earnings". It is nil for any other name.
func (f *Figures) Section(name string) *Section {
	return map[string]*Section{"funds": &f.Funds, "costs": &f.Costs, "earnings": &f.Earnings}[name]
}

func (f *Figures) stored() (all []storedFigure) {
	add := func(part string, lines ...Line) {
		for _, l := range lines {
			all = append(all, storedFigure{part, l.Kind, l.SkillID, l.Skill, l.Corrects, l.Calls, int64(l.Exact), int64(l.Rounded)})
		}
	}
	add("opening", Line{Figure: f.Opening})
	for _, name := range []string{"funds", "costs", "earnings"} {
		add(name, f.Section(name).Lines...)
		add(name, Line{Figure: f.Section(name).Total})
	}
	add("rounding", Line{Figure: Figure{Rounded: f.Rounding}})
	add("closing", Line{Figure: f.Closing})
	return all
}

func figuresOf(all []storedFigure) (f Figures) {
	for _, s := range all {
		figure := Figure{money.Amount(s.Exact), money.Amount(s.Rounded)}
		switch section := f.Section(s.Part); {
		case section != nil && s.Kind != "":
			section.Lines = append(section.Lines, Line{s.Kind, s.SkillID, s.Skill, s.Corrects, s.Calls, figure})
		case section != nil:
			section.Total = figure
		case s.Part == "opening":
			f.Opening = figure
		case s.Part == "rounding":
			f.Rounding = figure.Rounded
		case s.Part == "closing":
			f.Closing = figure
		}
	}
	return f
}
