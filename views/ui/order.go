package ui

import (
	"context"
	"strings"
)

// OrderParam is the part of an address that holds a list's paging.Request.Order.
const OrderParam = "order"

// Sort makes the column's head a link that orders the list. Give "-key" if the first click should put the largest first.
func (c Column) Sort(order string) Column {
	c.order = order
	return c
}

// Sorted is Sort for the order that the list has until another is chosen.
func (c Column) Sorted(order string) Column {
	c.order, c.initial = order, true
	return c
}

// direction is the column's aria-sort, or empty if the list is not in its order.
func (c Column) direction(ctx context.Context) string {
	order := orderOf(ctx)
	if order == "" && c.initial {
		order = c.order
	}
	switch key := strings.TrimPrefix(c.order, "-"); {
	case key == "":
		return ""
	case order == key:
		return "ascending"
	case order == "-"+key:
		return "descending"
	}
	return ""
}

// link leads to the first page in this column's order, or in the reverse if the list has it already.
func (c Column) link(ctx context.Context) string {
	order := c.order
	switch key := strings.TrimPrefix(order, "-"); c.direction(ctx) {
	case "ascending":
		order = "-" + key
	case "descending":
		order = key
	}
	address := envOf(ctx).Address
	query := address.Query()
	query.Del("cursor")
	query.Set(OrderParam, order)
	address.RawQuery = query.Encode()
	return address.RequestURI()
}

func orderOf(ctx context.Context) string {
	address := envOf(ctx).Address
	return address.Query().Get(OrderParam)
}
