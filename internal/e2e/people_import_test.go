package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func previewPeople(c *st.Client, file string) *st.Reply {
	return c.Post("/people-imports", st.Form{"file": []byte(file)})
}

func TestPeopleAreImportedAfterAPreview(t *testing.T) {
	box := st.NewMailbox(t)
	s := st.Start(t, box.Serve)
	s.Team("ops")
	s.Team("data")
	s.Member("ops", "owner")
	// The owner leaves in a row before the one that names their successor.
	const file = "Staff list\n\nE-mail;First name;Last name;Org role;Team;Role;Desk\n" +
		"owner@ops.example;;;;ops;none;1\n New@Example.com ;Demo;Starter;Finance;ＯＰＳ;Owner;2\nnew@example.com;;;;data;;\n"
	preview, twin := previewPeople(s.Client, file).Want(http.StatusCreated), previewPeople(s.Client, file)
	require.Equal(t, []string{"owner", "member"}, preview.Each("people.1.teams", "role"))
	require.Equal(t, "the column “Desk”", preview.At("ignored.0"))
	s.Get("/users/new@example.com").Want(http.StatusNotFound)

	apply := "/people-imports/" + preview.At("id") + "/apply"
	s.Post(apply, st.Object{"mail_links": true}).Want(http.StatusOK)
	person := s.Get("/users/new@example.com").Want(http.StatusOK)
	require.Equal(t, "Demo Starter finance ops", person.At("name")+" "+person.At("role")+" "+person.At("only_owner_of.0"))
	require.Equal(t, []string{"new@example.com"}, s.Get("/teams/ops/members").Each("items", "email"))
	require.Contains(t, box.Await("new@example.com", "account is ready").Text, "/password/")

	s.Post(apply, nil).Want(http.StatusConflict)
	require.Contains(t, s.Post("/people-imports/"+twin.At("id")+"/apply", nil).Want(http.StatusConflict).At("error_message"), "changed since the preview")
}

func TestAnImportNamesEachWrongRow(t *testing.T) {
	s := st.Start(t)
	s.Team("ops")
	s.Member("ops", "owner")
	rows := []struct{ row, problem string }{
		{"not an address,Name,,,", "is not a mail address"},
		{"a@example.com,,,,", "must give a name"},
		{"b@example.com,B,king,,", "An organisation role is one of"},
		{"c@example.com,C,,nowhere,", "There is no team"},
		{"d@example.com,D,,ops,admin", "A team role is one of"},
		{"e@example.com,Last, First,,ops,member", "more cells than the header"},
		{"f@example.com,F,,,owner", "and no team"},
		{"f@example.com,G,,,", "Row 8 gives f@example.com another name"},
		{"owner@ops.example,,,ops,member", "last owner"},
		{"operator@skillyard.invalid,,none,,", "last administrator"},
	}
	file := "email,name,organisation role,team,team role\n"
	for _, r := range rows {
		file += r.row + "\n"
	}
	problems := previewPeople(s.Client, file).Want(http.StatusBadRequest).Each("details", "message")
	require.Len(t, problems, len(rows))
	for i, r := range rows {
		require.Contains(t, problems[i], r.problem)
	}
	require.Len(t, s.Get("/users").Each("items", "email"), 2)
}
