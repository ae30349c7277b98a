package ui

import "fmt"

// GraphNode is a box in a Graph.
type GraphNode struct {
	Label, Note, URL string
	Tone             Tone
}

// GraphEdge is an arrow between two nodes, by their indexes. Words say what it means.
type GraphEdge struct {
	From, To int
	Words    string
	Dashed   bool
}

const (
	nodeWidth, nodeHeight = 184, 48
	columnGap, rowGap     = 56, 20
	graphMargin           = 4
	nodeLetters           = 20
)

type graphPoint struct{ x, y int }

// graphLayout has the top left corner of each node. Arrows run from left to right, but for one in each cycle.
type graphLayout struct {
	at            []graphPoint
	width, height int
}

func layOutGraph(nodes int, edges []GraphEdge) graphLayout {
	columns, heights := graphColumns(nodes, edges), map[int]int{}
	rows, tallest := make([]int, nodes), 0
	for i, column := range columns {
		rows[i] = heights[column]
		heights[column]++
		tallest = max(tallest, heights[column])
	}
	layout := graphLayout{at: make([]graphPoint, nodes), height: tallest*(nodeHeight+rowGap) + graphMargin}
	for i, column := range columns {
		// Centred by whole rows, so that the gaps between rows run clear across the picture.
		row := rows[i] + (tallest-heights[column])/2
		layout.at[i] = graphPoint{graphMargin + column*(nodeWidth+columnGap), graphMargin + row*(nodeHeight+rowGap)}
		layout.width = max(layout.width, layout.at[i].x+nodeWidth+graphMargin)
	}
	return layout
}

// graphColumns puts each node to the left of all that it points to, and as near to them as it can.
func graphColumns(nodes int, edges []GraphEdge) []int {
	next := make([][]int, nodes)
	for _, edge := range edges {
		next[edge.From] = append(next[edge.From], edge.To)
	}
	// order has each node after those that it points to.
	var order []int
	place, seen := make([]int, nodes), make([]bool, nodes)
	var visit func(int)
	visit = func(node int) {
		if !seen[node] {
			seen[node] = true
			for _, to := range next[node] {
				visit(to)
			}
			place[node], order = len(order), append(order, node)
		}
	}
	for node := range nodes {
		visit(node)
	}
	columns := make([]int, nodes)
	for i := range order {
		node := order[nodes-1-i]
		for _, to := range next[node] {
			if place[to] < place[node] {
				columns[to] = max(columns[to], columns[node]+1)
			}
		}
	}
	for _, node := range order {
		nearest := nodes
		for _, to := range next[node] {
			if place[to] < place[node] {
				nearest = min(nearest, columns[to])
			}
		}
		if nearest < nodes {
			columns[node] = nearest - 1
		}
	}
	return columns
}

// path takes an arrow that passes other columns along a gap between rows, so that it crosses no box.
func (l graphLayout) path(edge GraphEdge) string {
	from, to := l.at[edge.From], l.at[edge.To]
	const bend = columnGap / 2
	x1, y1, x2, y2 := from.x+nodeWidth, from.y+nodeHeight/2, to.x-2, to.y+nodeHeight/2
	lane := from.y + nodeHeight + rowGap/2
	switch {
	case to.x <= from.x:
		return fmt.Sprintf("M%d %dV%dH%dV%d", from.x+nodeWidth/2, from.y+nodeHeight, lane+rowGap/4, to.x+nodeWidth/2, to.y+nodeHeight+2)
	case to.x-x1 > columnGap:
		return fmt.Sprintf("M%d %d", x1, y1) + curve(x1, y1, x1+columnGap, lane, bend) + fmt.Sprintf("H%d", x2-columnGap) + curve(x2-columnGap, lane, x2, y2, bend)
	}
	return fmt.Sprintf("M%d %d", x1, y1) + curve(x1, y1, x2, y2, bend)
}

func curve(x1, y1, x2, y2, bend int) string {
	return fmt.Sprintf("C%d %d %d %d %d %d", x1+bend, y1, x2-bend, y2, x2, y2)
}

func (n GraphNode) shortLabel() string {
	if letters := []rune(n.Label); len(letters) > nodeLetters {
		return string(letters[:nodeLetters-1]) + "…"
	}
	return n.Label
}
