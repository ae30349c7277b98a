package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/sheet"
	"skillyard/web/request"
)

// PeopleImportForm describes the multipart form of an import.
type PeopleImportForm struct {
	File string `json:"file" format:"binary" doc:"A CSV file or an .xlsx workbook."`
}

// PeopleImport is what a file will do or, once applied_at is set, what it did.
type PeopleImport struct {
	ID        string           `json:"id"`
	FileName  string           `json:"file_name"`
	People    []ImportedPerson `json:"people" nullable:"false"`
	Ignored   []string         `json:"ignored" nullable:"false" doc:"The parts of the file that were not read."`
	AppliedAt *time.Time       `json:"applied_at"`
}

// ImportedPerson is what happens to one person.
type ImportedPerson struct {
	Row        int            `json:"row" doc:"The first that names them."`
	Email      string         `json:"email"`
	New        bool           `json:"new"`
	NameBefore string         `json:"name_before"`
	Name       string         `json:"name"`
	RoleBefore string         `json:"role_before"`
	Role       string         `json:"role"`
	Teams      []ImportedSeat `json:"teams" nullable:"false"`
}

// ImportedSeat is a person's role in a team, which is empty while they are out of it.
type ImportedSeat struct {
	Team       string `json:"team"`
	RoleBefore string `json:"role_before"`
	Role       string `json:"role"`
}

func peopleImportOf(i identity.PeopleImport) PeopleImport {
	people := each(i.Plan.People, func(p identity.PlannedPerson) ImportedPerson {
		seats := each(p.Seats, func(s identity.PlannedSeat) ImportedSeat { return ImportedSeat{s.Slug, s.Before, s.After} })
		return ImportedPerson{p.Row, p.Email, p.New, p.NameBefore, p.Name, p.RoleBefore, p.Role, seats}
	})
	return PeopleImport{id(i.ID), i.FileName, people, append([]string{}, i.Plan.Ignored...), i.AppliedAt}
}

type applyPeopleImportInput struct {
	IDPath
	Body *struct {
		MailLinks bool `json:"mail_links,omitempty" doc:"Mail each new person a link to choose a password."`
	}
}

func (a *API) mountPeopleImports() {
	const tag, path = "People", "/people-imports"
	direct[PeopleImportForm, PeopleImport](a, op{"preview-people-import", http.MethodPost, path, http.StatusCreated, tag, "Upload people and memberships for a preview"},
		echo.MIMEMultipartForm, a.previewPeopleImport)
	route(a, op{"get-people-import", http.MethodGet, path + "/{id}", 0, tag, "Read an import"},
		func(ctx context.Context, actor authz.Actor, in *IDPath) (PeopleImport, error) {
			i, err := a.app.Accounts.Import(ctx, actor, in.number())
			return peopleImportOf(i), err
		})
	route(a, op{"apply-people-import", http.MethodPost, path + "/{id}/apply", 0, tag, "Apply a preview, all or nothing"},
		func(ctx context.Context, actor authz.Actor, in *applyPeopleImportInput) (PeopleImport, error) {
			i, err := a.app.Accounts.ApplyImport(ctx, actor, in.number(), in.Body != nil && in.Body.MailLinks)
			return peopleImportOf(i), err
		})
}

func (a *API) previewPeopleImport(c echo.Context, actor authz.Actor) error {
	name, data, err := request.File(c.Response(), c.Request(), sheet.MaxBytes)
	if err != nil {
		return err
	}
	preview, err := a.app.Accounts.PreviewImport(c.Request().Context(), actor, name, data)
	if err != nil {
		return err
	}
	return writeJSON(c, http.StatusCreated, peopleImportOf(preview))
}
