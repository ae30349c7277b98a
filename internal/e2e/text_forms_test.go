package e2e

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// typedForm is a form with hostile text in each of its boxes.
type typedForm struct {
	action string
	values url.Values
}

// fillForm keeps a form that posts, for submitForms. For one that searches, it returns where each box leads.
func (tr *textTrial) fillForm(page string, form *html.Node) (links []string) {
	page, _, _ = strings.Cut(page, "?")
	typed, boxes := typedForm{cmp.Or(attributeOf(form, "action"), page), url.Values{}}, []string{}
	typed.action, _, _ = strings.Cut(typed.action, "#")
	for node := range form.Descendants() {
		name, kind := attributeOf(node, "name"), attributeOf(node, "type")
		switch {
		case node.Type != html.ElementNode:
		case node.Data == "option":
			typed.values.Set(attributeOf(node.Parent, "name"), attributeOf(node, "value"))
		case name == "" || kind == "password" || kind == "file":
		case node.Data == "textarea" || node.Data == "input" && slices.Contains([]string{"", "text", "search", "email", "url"}, kind):
			typed.values.Set(name, hostile("typed"))
			boxes = append(boxes, name)
		case node.Data != "select" && !typed.values.Has(name):
			typed.values.Set(name, attributeOf(node, "value"))
		}
	}
	if !strings.EqualFold(attributeOf(form, "method"), http.MethodPost) {
		for _, name := range boxes {
			links = append(links, typed.action+"?"+url.Values{name: {hostile("typed")}}.Encode())
		}
		return links
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.opened = append(tr.opened, typed.action); len(boxes) > 0 {
		tr.forms = append(tr.forms, typed)
	}
	return nil
}

// submitForms posts one form of each kind, and reads the refusal or the notice that follows.
func (tr *textTrial) submitForms(v *textVisitor) {
	token, kinds := csrfField.FindStringSubmatch(v.open("/account", nil).body)[1], map[string]typedForm{}
	slices.SortFunc(tr.forms, func(a, b typedForm) int { return strings.Compare(a.action, b.action) })
	for _, form := range tr.forms {
		kinds[idPattern.ReplaceAllString(form.action, "")] = form
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		form := kinds[kind]
		form.values.Set("_csrf", token)
		page, where := v.open(form.action, form.values), "the form to "+form.action
		if page.status >= http.StatusInternalServerError {
			tr.fault(where, "answers "+http.StatusText(page.status), "")
		}
		if strings.HasPrefix(page.header.Get("Content-Type"), "text/html") {
			tr.readHTML("answer to a form", where, page.body)
		}
	}
}
