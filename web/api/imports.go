package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/importing"
	"skillyard/internal/authz"
	"skillyard/internal/foreign"
	"skillyard/internal/paging"
)

// ImportOrigin is an MCP server or an OpenAPI document.
type ImportOrigin struct {
	MCPURL  string `json:"mcp_url,omitempty" doc:"An MCP server's streamable HTTP address."`
	Secret  string `json:"secret,omitempty" doc:"The name of the team's secret that the MCP server gets as a bearer token."`
	Header  string `json:"header,omitempty" doc:"Sends the secret as this header's whole value instead."`
	OpenAPI string `json:"openapi,omitempty" doc:"The text of an OpenAPI 3.0 or 3.1 document, JSON or YAML."`
	BaseURL string `json:"base_url,omitempty" doc:"Replaces the document's servers."`
	ImportBindings
}

// ImportBindings binds a document's security schemes.
type ImportBindings struct {
	Secrets map[string]string `json:"secrets,omitempty" doc:"For each key in an import's secrets, the name of the team's secret to use."`
}

// ImportChoice is what to publish. What it leaves out stays as in the import's last run.
type ImportChoice struct {
	Keys           []string `json:"keys,omitempty" doc:"The tools to publish, new or changed. Without it, all new ones."`
	Update         bool     `json:"update,omitempty" doc:"Without keys, also publishes every changed tool's next version."`
	Promote        bool     `json:"promote,omitempty" doc:"Makes those versions live at once."`
	Category       *string  `json:"category,omitempty"`
	Price          *string  `json:"price,omitempty" doc:"For one call of each new skill."`
	Classification *string  `json:"data_classification,omitempty"`
	Prefix         string   `json:"prefix,omitempty" doc:"Goes before a name that is taken. At first it is the team's slug."`
}

// SkillImport is a server or document that a team has read.
type SkillImport struct {
	ID        string                  `json:"id"`
	Kind      importing.Kind          `json:"kind" enum:"mcp,openapi"`
	Title     string                  `json:"title"`
	Address   string                  `json:"address"`
	Counts    map[importing.State]int `json:"counts" doc:"How many tools are in each state."`
	Running   bool                    `json:"running"`
	Done      int                     `json:"done" doc:"How many of the last run's tools have been dealt with."`
	Total     int                     `json:"total"`
	Secrets   []foreign.Secret        `json:"secrets,omitempty" doc:"The credentials that its skills need."`
	Revision  int                     `json:"revision" doc:"Rises when a reading finds a difference."`
	Watch     bool                    `json:"watch" doc:"Whether it is read every hour, once it has given a skill."`
	ReadAt    time.Time               `json:"read_at"`
	ReadError string                  `json:"read_error,omitempty" doc:"Why the last try to read it again failed."`
	CreatedBy string                  `json:"created_by"`
}

// ImportTool is one tool or operation.
type ImportTool struct {
	Key         string           `json:"key" doc:"A tool's name, or an operation such as GET /pets."`
	State       importing.State  `json:"state" enum:"new,queued,imported,changed,vanished,skipped"`
	Name        string           `json:"name,omitempty" doc:"Its skill's name, or the one that it would get."`
	Version     string           `json:"version,omitempty" doc:"The last that was made from it."`
	Description string           `json:"description,omitempty"`
	Notes       []string         `json:"notes,omitempty" doc:"What was mended."`
	Reason      string           `json:"reason,omitempty" doc:"Why it is skipped, or why its last run did not publish it."`
	Offer       *importing.Offer `json:"offer,omitempty"`
}

// ImportPreview is an import with all of its tools.
type ImportPreview struct {
	SkillImport
	Tools []ImportTool `json:"tools" nullable:"false"`
}

// ImportOutcome is what an import published, and why it left the rest.
type ImportOutcome struct {
	ID      string            `json:"id"`
	Items   []ImportTool      `json:"items" nullable:"false"`
	Skipped []foreign.Skipped `json:"skipped" nullable:"false"`
}

func (a *API) mountImports() {
	const tag, path = "Imports", "/teams/{team}/imports"
	takingDocument(a, op{"import-skills", http.MethodPost, path, http.StatusCreated, tag, "Import an MCP server's tools or an OpenAPI document's operations"}, a.importSkills)
	takingDocument(a, op{"preview-import", http.MethodPost, path + "/preview", http.StatusCreated, tag, "Read a server or document, and publish nothing"}, a.previewImport)
	route(a, op{"list-imports", http.MethodGet, path, 0, tag, "List a team's imports"}, a.listImports)
	route(a, op{"get-import", http.MethodGet, path + "/{id}", 0, tag, "Read an import and its progress"}, a.getImport)
	route(a, op{"list-import-tools", http.MethodGet, path + "/{id}/tools", 0, tag, "List an import's tools"}, a.listImportTools)
	route(a, op{"run-import", http.MethodPost, path + "/{id}/run", http.StatusAccepted, tag, "Publish an import's tools in the background"}, a.runImport)
	route(a, op{"read-import", http.MethodPost, path + "/{id}/read", 0, tag, "Read an MCP server again now"}, a.readImport)
	route(a, op{"watch-import", http.MethodPut, path + "/{id}/watch", 0, tag, "Start or stop reading an MCP server every hour"}, a.watchImport)
	action(a, op{"discard-import", http.MethodDelete, path + "/{id}", 0, tag, "Discard an import that has made no skill"}, a.discardImport)
}

// takingDocument is route with room for a document, and for what escaping it as JSON adds.
func takingDocument[In, Body any](a *API, o op, handle func(context.Context, authz.Actor, *In) (Body, error)) {
	type output struct{ Body Body }
	operation := o.huma()
	operation.MaxBodyBytes, operation.BodyReadTimeout = 2*importing.MaxDocumentBytes, time.Minute
	register(a, operation, func(ctx context.Context, actor authz.Actor, in *In) (*output, error) {
		body, err := handle(ctx, actor, in)
		return &output{body}, err
	})
}

func (o ImportOrigin) origin() importing.Origin {
	return importing.Origin{MCPURL: o.MCPURL, Secret: o.Secret, Header: o.Header, Document: []byte(o.OpenAPI), BaseURL: o.BaseURL, Secrets: o.Secrets}
}

func (c ImportChoice) choice() importing.Choice {
	return importing.Choice{
		Keys: c.Keys, New: true, Changed: c.Update, Promote: c.Promote,
		Category: c.Category, Price: c.Price, Classification: c.Classification, Prefix: c.Prefix,
	}
}

type importSkillsInput struct {
	TeamPath
	Body struct {
		ImportOrigin
		ImportChoice
	}
}

func (a *API) importSkills(ctx context.Context, actor authz.Actor, in *importSkillsInput) (ImportOutcome, error) {
	out, err := a.app.Importing.ImportNow(ctx, actor, in.Team, in.Body.origin(), in.Body.choice())
	return ImportOutcome{ID: id(out.ID), Items: each(out.Made, importToolOf), Skipped: append([]foreign.Skipped{}, out.Left...)}, err
}

type previewImportInput struct {
	TeamPath
	Body ImportOrigin
}

func (a *API) previewImport(ctx context.Context, actor authz.Actor, in *previewImportInput) (ImportPreview, error) {
	return importPreviewOf(a.app.Importing.Preview(ctx, actor, in.Team, in.Body.origin()))
}

type listImportsInput struct {
	TeamPath
	Paged
}

func (a *API) listImports(ctx context.Context, actor authz.Actor, in *listImportsInput) (List[SkillImport], error) {
	page, err := a.app.Importing.List(ctx, actor, in.Team, in.page())
	return listOf(page, skillImportOf), err
}

func (a *API) getImport(ctx context.Context, actor authz.Actor, in *teamItem) (SkillImport, error) {
	detail, err := a.app.Importing.Get(ctx, actor, in.Team, in.number())
	return skillImportOf(detail.Summary), err
}

type listImportToolsInput struct {
	TeamPath
	IDPath
	Paged
	State importing.State `query:"state" enum:"new,queued,imported,changed,vanished,skipped"`
}

func (a *API) listImportTools(ctx context.Context, actor authz.Actor, in *listImportToolsInput) (List[ImportTool], error) {
	detail, err := a.app.Importing.Get(ctx, actor, in.Team, in.number())
	if err != nil {
		return List[ImportTool]{}, err
	}
	page, err := paging.Slice(in.page(), detail.In(in.State))
	return listOf(page, importToolOf), err
}

type runImportInput struct {
	TeamPath
	IDPath
	Body struct {
		ImportChoice
		ImportBindings
		Revision int `json:"revision,omitempty" doc:"Refuses the run unless this is still the import's revision."`
	}
}

func (a *API) runImport(ctx context.Context, actor authz.Actor, in *runImportInput) (SkillImport, error) {
	choice := in.Body.choice()
	choice.Secrets, choice.Revision = in.Body.Secrets, in.Body.Revision
	detail, err := a.app.Importing.Start(ctx, actor, in.Team, in.number(), choice)
	return skillImportOf(detail.Summary), err
}

func (a *API) readImport(ctx context.Context, actor authz.Actor, in *teamItem) (ImportPreview, error) {
	return importPreviewOf(a.app.Importing.ReadAgain(ctx, actor, in.Team, in.number()))
}

type watchImportInput struct {
	TeamPath
	IDPath
	Body struct {
		Watch bool `json:"watch"`
	}
}

func (a *API) watchImport(ctx context.Context, actor authz.Actor, in *watchImportInput) (SkillImport, error) {
	detail, err := a.app.Importing.SetWatch(ctx, actor, in.Team, in.number(), in.Body.Watch)
	return skillImportOf(detail.Summary), err
}

func (a *API) discardImport(ctx context.Context, actor authz.Actor, in *teamItem) error {
	return a.app.Importing.Discard(ctx, actor, in.Team, in.number())
}

func importPreviewOf(d importing.Detail, err error) (ImportPreview, error) {
	return ImportPreview{skillImportOf(d.Summary), each(d.Tools, importToolOf)}, err
}

func skillImportOf(s importing.Summary) SkillImport {
	return SkillImport{
		ID: id(s.ID), Kind: s.Kind, Title: s.Title, Address: s.ShownAddress(), Counts: s.Counts, Running: s.Running(), Done: s.Done(), Total: s.RunSize,
		Secrets: s.Secrets, Revision: s.Revision, Watch: s.Watch, ReadAt: s.ReadAt, ReadError: s.ReadError, CreatedBy: s.CreatedBy,
	}
}

func importToolOf(t importing.Tool) ImportTool {
	return ImportTool{Key: t.Key, State: t.State, Name: t.Name, Version: t.Version, Description: t.Summary, Notes: t.Mends(), Reason: t.Reason(), Offer: t.Offer}
}
