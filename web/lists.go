package web

import (
	"net/url"

	"skillyard/internal/paging"
	"skillyard/views/ui"
)

func (v *visit) paging() paging.Request {
	return paging.Request{Cursor: v.QueryParam("cursor"), Order: v.QueryParam(ui.OrderParam)}
}

// pages links to the first and next pages of a list, keeping its filters.
func (v *visit) pages(next string) ui.Pages { return v.pagesBy("cursor", next) }

func (v *visit) pagesBy(cursor, next string) (p ui.Pages) {
	query := v.Request().URL.Query()
	address := func() string { return (&url.URL{Path: v.Request().URL.Path, RawQuery: query.Encode()}).String() }
	if query.Has(cursor) {
		query.Del(cursor)
		p.First = address()
	}
	if next != "" {
		query.Set(cursor, next)
		p.Next = address()
	}
	return p
}

// pageOf cuts a whole list to the page that the address names. A page's second list needs a cursor of another name.
func pageOf[T any](v *visit, cursor string, all []T) ([]T, ui.Pages, error) {
	page, err := paging.Slice(paging.Request{Cursor: v.QueryParam(cursor)}, all)
	return page.Items, v.pagesBy(cursor, page.Next), err
}
