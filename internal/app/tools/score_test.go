package tools

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/health"
	"skillyard/internal/manifest"
	"skillyard/internal/toolset"
)

func TestNoDataOnHealthIsNeitherBestNorWorst(t *testing.T) {
	choice := func(name string, score *float64) Choice {
		return weigh(Tool{Name: name, Manifest: &manifest.Manifest{}}, hit{match: 100}, health.Pulse{Score: score}, toolset.Weights{Match: 40, Health: 35, Priority: 25})
	}
	peers := []Choice{choice("failing", new(0.2)), choice("quiet", nil), choice("healthy", new(1.0))}
	order(peers)
	require.Equal(t, []string{"healthy", "quiet", "failing"}, []string{peers[0].Name, peers[1].Name, peers[2].Name})
	require.Equal(t, []float64{87.5, 77, 59.5}, []float64{peers[0].Score, peers[1].Score, peers[2].Score})
}
