package study

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fedpriv/fedpriv/internal/grouping"
	"github.com/fedpriv/fedpriv/internal/input"
)

// A Shard is one share of a sweep's cells. The zero Shard is all of them.
type Shard struct{ index, count int }

// ParseShard reads I/N, the Ith of N shards, counting from 1.
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(before)
	count, errCount := strconv.Atoi(after)
	if errIndex != nil || errCount != nil || index < 1 || index > count || count > maxCells {
		return Shard{}, input.Errorf("shard is %q; give I/N, such as 2/4, with I from 1 to N and N at most %d", text, maxCells)
	}
	return Shard{index - 1, count}, nil
}

// deal returns the indices of the shard's cells. Cells that share embeddings are
// put side by side and the line is cut evenly, so N shards part at most N−1 such groups.
func (s Shard) deal(cells []Settings) []int {
	line := slices.Concat(grouping.Indices(cells, Settings.embeddingKey)...)
	if s.count == 0 {
		return line
	}
	cut := func(index int) int { return (index*len(line) + s.count - 1) / s.count }
	return line[cut(s.index):cut(s.index+1)]
}

// embeddingKey is the same for settings that train the same rows. It only guides
// the deal: what is really shared is decided by the stages' own inputs.
func (s Settings) embeddingKey() string {
	d, p := s.Data, s.Pipeline
	return fmt.Sprintln(fieldsByName(&s)["seed"], s.Secrets, d.Graph, d.Partition, d.Silos, d.Entities, s.Missing, s.Misaligned, p.Enrich, p.Rules, p.DP, p.KGE)
}
