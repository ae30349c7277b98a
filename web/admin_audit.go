package web

import (
	"fmt"
	"io"
	"strings"

	"skillyard/internal/app/auditing"
	"skillyard/internal/app/exporting"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/views"
)

func (v *visit) auditFilter() auditing.Filter {
	return auditing.Filter{
		Who: v.FormValue("who"), Action: v.FormValue("q"), Team: v.FormValue("team"), Target: v.FormValue("target"),
		Kind: v.FormValue("kind"), From: v.FormValue("from"), To: v.FormValue("to"),
	}
}

func showAudit(v *visit) error {
	page := views.AuditPage{Filter: v.auditFilter()}
	lines, err := v.app.Auditing.Log(v.ctx, v.actor, page.Filter, v.paging())
	// The list follows the filters as they are typed, so one that is half written is no failure of the page.
	if fault.Is(err, fault.InvalidRequest) {
		page.Problem = fault.From(err).Message
	} else if err != nil {
		return err
	}
	page.Lines, page.Pages = lines.Items, v.pages(lines.Next)
	if page.Teams, err = v.teamOptions(authz.ReadAudit); err != nil {
		return err
	}
	return v.page("Audit log", views.Audit(page))
}

func showAuditEntry(v *visit) error {
	line, err := v.app.Auditing.Entry(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	return v.page(fmt.Sprint("Entry ", line.ID, " · Audit log"), views.AuditEntry(line))
}

func exportAudit(v *visit) error {
	return v.download(v.app.Auditing.Export(v.ctx, v.actor, v.auditFilter(), v.FormValue("format")))
}

func showAuditCalls(v *visit) error {
	if err := v.app.Authorize(v.actor, authz.ReadAudit, authz.Org()); err != nil {
		return err
	}
	return v.page("Calls to a skill · Audit log", views.AuditCalls(v.form, v.app.Clock.Now().UTC()))
}

func exportAuditCalls(v *visit) error {
	asked := auditing.CallsRequest{Skill: v.FormValue("skill"), From: v.FormValue("from"), To: v.FormValue("to"), Format: v.FormValue("format")}
	if err := v.download(v.app.Auditing.ExportCalls(v.ctx, v.actor, asked)); err != nil {
		return v.refuse(err, showAuditCalls)
	}
	return nil
}

func showAuditChain(v *visit) error {
	if err := v.app.Authorize(v.actor, authz.ReadAudit, authz.Org()); err != nil {
		return err
	}
	return v.page("Verify · Audit log", views.AuditChain(v.form, nil))
}

func verifyAudit(v *visit) error {
	report, err := v.app.Auditing.Verify(v.ctx, v.actor, v.FormValue("head"))
	if err != nil {
		return v.refuse(err, showAuditChain)
	}
	v.form.Values = v.Request().PostForm
	return v.page("Verify · Audit log", views.AuditChain(v.form, &report))
}

func exportAuditHead(v *visit) error {
	head, err := v.app.Auditing.ExportHead(v.ctx, v.actor)
	line := head.String() + "\n"
	return v.download(&exporting.File{
		Name: fmt.Sprintf("skillyard-audit-head-%d.txt", head.Position), ContentType: "text/plain; charset=utf-8",
		Size: int64(len(line)), ReadCloser: io.NopCloser(strings.NewReader(line)),
	}, err)
}
