package paging_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/paging"
)

func TestNamesSortAsPeopleReadThem(t *testing.T) {
	names := []string{"张三", "Team 10", "李四", "team 9", "阿里", "Émile", "zoe"}
	orders := paging.Orders[string]{"name": paging.ByName(func(s string) string { return s })}

	page, err := paging.Sorted(paging.Request{Order: "name"}, names, orders)
	require.NoError(t, err)
	require.Equal(t, []string{"Émile", "team 9", "Team 10", "zoe", "阿里", "李四", "张三"}, page.Items)

	page, err = paging.Sorted(paging.Request{Order: "-name", Limit: 2, Cursor: "2"}, names, orders)
	require.NoError(t, err)
	require.Equal(t, paging.Page[string]{Items: []string{"阿里", "zoe"}, Next: "4"}, page)

	_, err = paging.Sorted(paging.Request{Order: "age"}, names, orders)
	require.ErrorContains(t, err, "can be ordered by name")
}
