package e2e

import (
	"html"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

const (
	// markupTail ends a cell and an attribute, opens an element, and shows an entity read once too often.
	markupTail = `,"'><x-y>&lt;*a*`
	// linesTail is a header of its own, and a row that is a formula.
	linesTail = "\r\nX-Y: 1\n=2"
)

// oneLine is a formula with markup in it. Its label tells, wherever it turns up, which field it came from.
func oneLine(label string) string { return string("=+-@"[len(label)%4]) + label + markupTail }

func hostile(label string) string { return oneLine(label) + linesTail }

var (
	// Text is whole if it is as typed, or quoted once as in JSON.
	wholeText = regexp.MustCompile(`(?i)[=+@-]([a-z_]+),\\?"'><x-y>&lt;\*a\*`)
	// Text is mangled if it was escaped twice, or not at all.
	mangledText = regexp.MustCompile(`(?i).{0,40}(<x-y><|<x-y>&amp;|&lt;x-y|u003cx-y|%3Cx-y).{0,20}`)
)

// textTrial is an installation with hostile text in every field.
type textTrial struct {
	t      *testing.T
	server *st.Server
	now    *clock.Manual
	box    *st.Mailbox
	// fields has each route's text fields, and whether hostile text has been put in them.
	fields map[string]map[string]bool

	admin, maker, buyer, agent *st.Client

	mu    sync.Mutex
	posts []string
	// shown has, for each kind of place, the labels of the texts that were found whole there.
	shown    map[string]map[string]bool
	reported map[string]bool
	// opened has the addresses that the crawls read or found a form for, and forms those with a box to type in.
	opened []string
	forms  []typedForm
}

// read notes the texts that a reader sees in a place.
func (tr *textTrial) read(place, where, text string) {
	if mangled := mangledText.FindString(text); mangled != "" {
		tr.fault(where, "shows mangled text", mangled)
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.shown[place] == nil {
		tr.shown[place] = map[string]bool{}
	}
	for _, match := range wholeText.FindAllStringSubmatch(text, -1) {
		tr.shown[place][strings.ToLower(match[1])] = true
	}
}

// fault fails the test, once for pages that differ only in an id.
func (tr *textTrial) fault(where, what, evidence string) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if key := idPattern.ReplaceAllString(where, "") + what; !tr.reported[key] {
		tr.reported[key] = true
		tr.t.Errorf("%s %s: %.300q", where, what, evidence)
	}
}

// mustShow keeps the test from passing on a place that drops the text.
var mustShow = map[string]string{
	"page": `organisation admin_name maker_name buyer_name person_name imported_name maker_team buyer_team agent token feed_token
		role role_edit title description category tag compatibility property property_note choice output_note example_note example readme
		instructions review answer hidden_reason waiver rejection disabling override subscribing approving category_why
		grant request request_again granted declined adjustment refund span_refund imported_memo cost_centre imported_centre
		expense revenue adjustments pack pack_note pack_edit pack_edit_note webhook webhook_edit setting folder
		task end_user purpose consent input refusal failure callback_error outside_tool provider client group subject
		mcp_tool mcp_note api_title api_note import_category source_folder source_file question run_rejected run_approved run_resumed`,
	"answer to a form": "typed",
	"audit page":       "admin_name agent maker_team grant role",
	"mail subject":     "buyer_team buyer_name adjustment disabling",
	"mail text":        "buyer_team buyer_name adjustment disabling",
	"mail HTML":        "maker_team admin_name",
	"mail file":        "cost_centre agent",
	"slack":            "buyer_team buyer_name webhook",
	"json webhook":     "adjustment disabling",
	"billing csv":      "agent cost_centre adjustment refund",
	"billing xlsx":     "agent cost_centre adjustment refund",
	"billing focus":    "organisation buyer_team cost_centre",
	"billing pdf":      "organisation buyer_team cost_centre",

	"billing journal": "expense revenue adjustments cost_centre",
	"audit csv":       "admin_name agent grant",
	"audit jsonl":     "admin_name agent grant",
	"calls csv":       "agent purpose consent",
	"calls jsonl":     "agent purpose consent",
	"calls pdf":       "organisation agent admin_name",
	"privacy log":     "agent purpose consent",
}

// neverShown is stored sealed.
var neverShown = []string{"secret", "client_secret"}

func TestTextStaysTextInEveryPageMailAndExport(t *testing.T) {
	tr := startTextTrial(t)
	tr.fillPeople()
	tr.fillAdministration()
	tr.fillSkills()
	tr.fillImports()
	tr.fillSources()
	tr.fillTeams()
	tr.fillBudgets()
	tr.fillPending()
	tr.fillRuns()
	tr.fillCalls()
	tr.fillReviews()
	tr.sendReports()
	tr.checkEveryFieldIsFilled()

	visitors := []*textVisitor{tr.visitor(adminAddress), tr.visitor(makerAddress), tr.visitor(buyerAddress)}
	tr.crawl(tr.stranger(), "/", "/sign-in", tr.invitation())
	for _, visitor := range visitors {
		tr.crawl(visitor, "/", "/")
	}
	tr.crawl(visitors[1], "/imports", "/teams/maker/imports")
	tr.now.Advance(3 * time.Hour)
	tr.send(tr.admin, "POST /billing/months/{month}/close", nil, trialMonth)
	tr.readMail()
	tr.crawl(visitors[0], "statements", "/billing/statements")
	tr.crawl(visitors[0], "/files/", "/billing/exports")
	tr.readWebhooks()
	tr.readExports()
	assert.Contains(t, html.UnescapeString(visitors[0].open("/account/sign-ins", nil).body), `browser,"'><x-y>`)
	tr.checkEveryPageWasRead()
	tr.submitForms(visitors[0])

	for place, labels := range mustShow {
		var missing []string
		for label := range strings.FieldsSeq(labels) {
			if !tr.shown[place][label] {
				missing = append(missing, label)
			}
		}
		assert.Empty(t, missing, "no %s shows these texts whole", place)
	}
	for place, labels := range tr.shown {
		for _, label := range neverShown {
			assert.False(t, labels[label], "%s shows the %s", place, label)
		}
	}
}
