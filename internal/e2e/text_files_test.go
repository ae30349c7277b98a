package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"skillyard/internal/app/exporting"
	st "skillyard/internal/servertest"
)

// madeLine is a line that the text began.
var madeLine = regexp.MustCompile(`(?m)^(X-Y: 1|=2).*`)

func (tr *textTrial) readMail() {
	require.Eventually(tr.t, func() bool {
		var waiting int
		err := tr.server.Running.App.DB.Read(tr.t.Context()).Raw("SELECT count(*) FROM river_job WHERE finalized_at IS NULL").Scan(&waiting).Error
		return err == nil && waiting == 0
	}, 2*time.Minute, 50*time.Millisecond, "mails and webhooks are still queued")
	for _, mail := range tr.box.All() {
		where := "the mail " + strconv.Quote(mail.Subject)
		tr.checkHeader(where, http.Header(mail.Header))
		if to, err := mail.Header.AddressList("To"); err != nil || len(to) != 1 || to[0].Address != mail.To {
			tr.fault(where, "has other recipients", mail.Header.Get("To"))
		}
		if strings.ContainsAny(mail.Subject, "\r\n") {
			tr.fault(where, "has a subject of several lines", mail.Subject)
		}
		if line := madeLine.FindString(mail.Text); line != "" {
			tr.fault(where, "has a line made of text", line)
		}
		tr.read("mail subject", where, mail.Subject)
		tr.read("mail text", where, mail.Text)
		tr.readHTML("mail HTML", where, mail.HTML)
		for name, content := range mail.Files {
			assert.Regexp(tr.t, `^[\w.-]+\.csv$`, name)
			tr.readCSV("mail file", name, string(content))
		}
	}
}

func (tr *textTrial) readWebhooks() {
	tr.mu.Lock()
	posts := tr.posts
	tr.mu.Unlock()
	for _, post := range posts {
		var slack struct {
			Text   string
			Mrkdwn bool
			Blocks []struct{ Text struct{ Type, Text string } }
		}
		require.NoError(tr.t, json.Unmarshal([]byte(post), &slack))
		if slack.Blocks == nil {
			tr.readJSON("json webhook", "a webhook", post)
			continue
		}
		title := slack.Blocks[0].Text
		if slack.Mrkdwn || title.Type != "plain_text" || strings.ContainsAny(slack.Text+title.Text, "<>") {
			tr.fault("a Slack message", "has markup", post)
		}
		if line := madeLine.FindString(slack.Text + "\n" + title.Text); line != "" {
			tr.fault("a Slack message", "has a line made of text", title.Text)
		}
		tr.read("slack", "a Slack message", html.UnescapeString(title.Text))
	}
}

func (tr *textTrial) readExports() {
	get := func(place, address string) {
		reply := tr.admin.Get(address)
		if assert.Equal(tr.t, http.StatusOK, reply.Status, "%s: %.300s", address, reply.Body) {
			assert.NotEmpty(tr.t, reply.Header.Get("Content-Disposition"), address)
			tr.checkHeader(address, reply.Header)
			tr.readFile(place, address, reply.Header.Get("Content-Type"), reply.Body)
		}
	}
	for _, format := range exporting.Formats {
		for _, choice := range []string{"", "&team=buyer", "&group=call", "&group=agent", "&group=cost_centre"} {
			get("billing "+format.Name, "/billing/export?month="+trialMonth+"&format="+format.Name+choice)
		}
	}
	for _, format := range []string{"csv", "jsonl"} {
		get("audit "+format, "/audit/export?format="+format)
	}
	for _, format := range []string{"csv", "jsonl", "pdf"} {
		get("calls "+format, "/audit/calls?skill=echo&from="+trialDay+"&to="+trialDay+"&format="+format)
	}
	get("privacy log", "/privacy/privacy_audit_log.csv")
	get("template", "/budget-imports/template")
	get("bundle", "/skills/echo/versions/1.0.0/bundle")
}

func (tr *textTrial) readFile(place, where, contentType, content string) {
	switch {
	case strings.Contains(contentType, "csv"):
		tr.readCSV(place, where, content)
	case strings.Contains(contentType, "spreadsheetml"):
		tr.readWorkbook(place, where, content)
	case strings.Contains(contentType, "pdf"):
		// A narrow column wraps anywhere.
		tr.read(place, where, strings.ReplaceAll(st.PDFText(tr.t, content), "|", ""))
	case strings.Contains(contentType, "jsonl"):
		for line := range strings.Lines(content) {
			tr.readJSON(place, where, line)
		}
	case strings.Contains(contentType, "json"):
		tr.readJSON(place, where, content)
	}
}

func (tr *textTrial) readJSON(place, where, content string) {
	var value map[string]any
	if json.Unmarshal([]byte(content), &value) != nil {
		tr.fault(where, "is not a JSON object", content)
	}
	tr.read(place, where, fmt.Sprint(value))
}

var formulaStart = regexp.MustCompile(`^\s*[=+@-]`)

func (tr *textTrial) readCSV(place, where, content string) {
	// The reader refuses a row with more or fewer cells than the first.
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(content, "\uFEFF"))).ReadAll()
	assert.NoError(tr.t, err, where)
	for _, row := range rows {
		for i, cell := range row {
			if _, notNumber := strconv.ParseFloat(cell, 64); notNumber != nil && formulaStart.MatchString(cell) {
				tr.fault(where, "has a formula under "+rows[0][i], cell)
			}
			if strings.HasPrefix(cell, "{") {
				tr.readJSON(place, where, cell)
			} else {
				tr.read(place, where, cell)
			}
		}
	}
}

var totalFormula = regexp.MustCompile(`^(ROUND\(SUM\(\w+:\w+\),6\))?$`)

func (tr *textTrial) readWorkbook(place, where, content string) {
	book, err := excelize.OpenReader(strings.NewReader(content))
	if !assert.NoError(tr.t, err, where) {
		return
	}
	defer func() { assert.NoError(tr.t, book.Close()) }()
	for _, sheet := range book.GetSheetList() {
		rows, err := book.GetRows(sheet)
		assert.NoError(tr.t, err, where)
		for y, row := range rows {
			for x, cell := range row {
				name, _ := excelize.CoordinatesToCellName(x+1, y+1)
				if formula, err := book.GetCellFormula(sheet, name); err != nil || !totalFormula.MatchString(formula) {
					tr.fault(where, "has a formula", formula)
				}
				tr.read(place, where, cell)
			}
		}
	}
}
