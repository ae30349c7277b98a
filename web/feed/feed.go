// Package feed serves a team's SKILL.md packages to the skills command. That command sends no
// credentials and drops the query, so the token is part of the path.
package feed

import (
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"skillyard/internal/app/feeds"
	"skillyard/internal/fault"
)

const (
	prefix      = "/feeds/"
	indexSchema = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
)

// URL is the address to give the command.
func URL(origin, secret string) string { return origin + prefix + secret }

type server struct{ feeds *feeds.Service }

// Mount adds the index of archives, and the older index of loose files.
func Mount(e *echo.Echo, service *feeds.Service) {
	s := server{service}
	for path, handler := range map[string]echo.HandlerFunc{
		"/.well-known/agent-skills/index.json": s.index,
		"/.well-known/agent-skills/:archive":   s.archive,
		"/.well-known/skills/index.json":       s.olderIndex,
		"/.well-known/skills/:name/*":          s.file,
	} {
		e.GET(prefix+":token"+path, handler)
	}
}

// attach sends a publisher's file as one to save, never to show.
func attach(c echo.Context, contentType string, file []byte) error {
	c.Response().Header().Set(echo.HeaderContentDisposition, "attachment")
	return c.Blob(http.StatusOK, contentType, file)
}

type entry struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Type        string   `json:"type,omitempty"`
	URL         string   `json:"url,omitempty"`
	Digest      string   `json:"digest,omitempty"`
	Files       []string `json:"files,omitempty"`
}

type index struct {
	Schema string  `json:"$schema,omitempty"`
	Skills []entry `json:"skills"`
}

func (s server) index(c echo.Context) error {
	entries, err := s.feeds.Index(c.Request().Context(), c.Param("token"))
	if err != nil {
		return err
	}
	out := index{Schema: indexSchema, Skills: []entry{}}
	for _, e := range entries {
		out.Skills = append(out.Skills, entry{Name: e.Name, Description: e.Description, Type: "archive", URL: e.Name + ".zip", Digest: e.Digest})
	}
	return c.JSON(http.StatusOK, out)
}

func (s server) olderIndex(c echo.Context) error {
	entries, err := s.feeds.Index(c.Request().Context(), c.Param("token"))
	if err != nil {
		return err
	}
	// The command puts these paths in addresses unescaped, and drops the whole index for one with two dots.
	unfit := func(path string) bool { return strings.Contains(path, "..") || strings.ContainsAny(path, "#?%") }
	out := index{Skills: []entry{}}
	for _, e := range entries {
		if !slices.ContainsFunc(e.Paths, unfit) {
			out.Skills = append(out.Skills, entry{Name: e.Name, Description: e.Description, Files: e.Paths})
		}
	}
	return c.JSON(http.StatusOK, out)
}

func (s server) archive(c echo.Context) error {
	p, err := s.feeds.Package(c.Request().Context(), c.Param("token"), strings.TrimSuffix(c.Param("archive"), ".zip"))
	if err != nil {
		return err
	}
	return attach(c, "application/zip", p.Archive)
}

func (s server) file(c echo.Context) error {
	p, err := s.feeds.Package(c.Request().Context(), c.Param("token"), c.Param("name"))
	if err != nil {
		return err
	}
	if !p.Files.Has(c.Param("*")) {
		return fault.New(fault.NotFound, "%s has no such file.", p.Name)
	}
	return attach(c, echo.MIMEOctetStream, p.Files[c.Param("*")])
}
