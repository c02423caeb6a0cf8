package study

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fedpriv/fedpriv/benchmarks/partition"
	"github.com/fedpriv/fedpriv/kge/graph"
)

func TestTheLimitCountsAnEntityOnce(t *testing.T) {
	c := Corpus{Silos: []partition.Silo{{Facts: []graph.Fact{{Head: "x", Tail: "y"}}}, {Facts: []graph.Fact{{Head: "y", Tail: "z"}}}}}
	assert.True(t, c.exceeds(2))
	assert.False(t, c.exceeds(3))
}
