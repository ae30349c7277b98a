package accounts

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"skillyard/internal/fault"
	"skillyard/internal/sheet"
	"skillyard/internal/text"
)

// The columns of an import.
const (
	emailColumn     = "email"
	nameColumn      = "name"
	firstNameColumn = "first name"
	lastNameColumn  = "last name"
	orgRoleColumn   = "organisation role"
	teamColumn      = "team"
	teamRoleColumn  = "team role"
	// roleColumn is the team's role in a file that has teams and no other column for that, and else the organisation's.
	roleColumn = "role"
)

// ImportTemplate is a CSV file with every column. The byte order mark makes Excel save it as UTF-8 again.
const ImportTemplate = "\uFEFF" + emailColumn + "," + nameColumn + "," + orgRoleColumn + "," + teamColumn + "," + teamRoleColumn + "\r\n"

// headings are what each column may be called, in lower case with only the letters.
var headings = map[string]string{
	emailColumn:     "email mail emailaddress mailaddress workemail 邮箱",
	nameColumn:      "name fullname displayname 姓名",
	firstNameColumn: "firstname givenname",
	lastNameColumn:  "lastname surname familyname",
	orgRoleColumn:   "organisationrole organizationrole orgrole 组织角色",
	teamColumn:      "team teamslug teamname 团队",
	teamRoleColumn:  "teamrole 团队角色",
	roleColumn:      "role 角色",
}

var notLetters = regexp.MustCompile(`\PL`)

func columnOf(heading string) string {
	key := strings.ToLower(notLetters.ReplaceAllString(heading, ""))
	for column, names := range headings {
		if slices.Contains(strings.Fields(names), key) {
			return column
		}
	}
	return ""
}

// isHeader wants a second known column, so that a title or the wrong separator is not taken for it.
func isHeader(row sheet.Row) bool {
	var columns []string
	for _, cell := range row.Cells {
		if column := columnOf(cell.Text); column != "" {
			columns = append(columns, column)
		}
	}
	return len(columns) > 1 && slices.Contains(columns, emailColumn)
}

// roster is a file's rows, with the place of each column that it has.
type roster struct {
	header  sheet.Row
	rows    []sheet.Row
	places  map[string]int
	ignored []string
}

func readRoster(data []byte) (*roster, error) {
	rows, err := sheet.Read(data, isHeader)
	switch {
	case errors.Is(err, sheet.ErrNoHeader):
		return nil, fault.Field("file", "The file has no header row. It needs a column named email, and one named name, organisation role or team.")
	case err != nil:
		return nil, err
	case len(rows) == 1:
		return nil, fault.Field("file", "The file has no rows below its header.")
	}
	r := &roster{header: rows[0], rows: rows[1:], places: map[string]int{}}
	var columns []string
	for _, heading := range r.header.Cells {
		columns = append(columns, columnOf(heading.Text))
	}
	plainRole := orgRoleColumn
	if slices.Contains(columns, teamColumn) && !slices.Contains(columns, teamRoleColumn) {
		plainRole = teamRoleColumn
	}
	for i, column := range columns {
		if column == roleColumn {
			column = plainRole
		}
		heading := r.header.At(i).Text
		if first, twice := r.places[column]; twice {
			return nil, fault.Field("file", "Row %d: the columns %.40q and %.40q both give the %s. Keep one.", r.header.Number, r.header.At(first).Text, heading, column)
		}
		if column != "" {
			r.places[column] = i
		} else if heading != "" {
			r.ignored = append(r.ignored, "the column “"+text.Clip(heading, 40)+"”")
		}
	}
	return r, nil
}

// cell is a row's text in a column, with its spaces and accents in one form.
func (r *roster) cell(row sheet.Row, column string) string {
	place, has := r.places[column]
	if !has {
		return ""
	}
	return tidy(row.At(place).Text)
}

func tidy(s string) string { return norm.NFC.String(strings.Join(strings.Fields(s), " ")) }

// overflows reports whether a row has text past the header's end, as it does when a comma splits a name.
func (r *roster) overflows(row sheet.Row) bool {
	return len(row.Cells) > len(r.header.Cells) && slices.ContainsFunc(row.Cells[len(r.header.Cells):], func(c sheet.Cell) bool { return c.Text != "" })
}
