package kge

import (
	"math/rand/v2"

	"github.com/fedpriv/fedpriv/kge/graph"
)

// buckets is fixed, not the number of cores, so that results do not depend on it.
const buckets = 16

// A schedule cuts an epoch into tasks that can run at once without sharing a row.
//
// Entities are dealt into buckets afresh each epoch. Round r pairs bucket b with
// bucket b XOR r, so every pair of buckets meets in exactly one round, and that
// pair's task holds the triples between them.
type schedule struct {
	shuffled []int32 // the entities; each bucket is a stretch of them
	bucketOf []uint8
	tasks    [buckets][buckets][]int32 // round, lesser bucket → indices of triples
}

func newSchedule(entities int) *schedule {
	s := &schedule{shuffled: make([]int32, entities), bucketOf: make([]uint8, entities)}
	for e := range s.shuffled {
		s.shuffled[e] = int32(e)
	}
	return s
}

func (s *schedule) deal(triples []graph.Triple, random *rand.Rand) {
	shuffle(s.shuffled, random)
	for b := range buckets {
		for _, e := range s.members(b) {
			s.bucketOf[e] = uint8(b)
		}
		for round := range buckets {
			s.tasks[round][b] = s.tasks[round][b][:0]
		}
	}
	for i, t := range triples {
		a, b := s.bucketOf[t.Head], s.bucketOf[t.Tail]
		task := &s.tasks[a^b][min(a, b)]
		*task = append(*task, int32(i))
	}
}

func (s *schedule) members(bucket int) []int32 {
	n := len(s.shuffled)
	return s.shuffled[bucket*n/buckets : (bucket+1)*n/buckets]
}

func shuffle(ids []int32, random *rand.Rand) {
	for i := len(ids) - 1; i > 0; i-- {
		j := random.IntN(i + 1)
		ids[i], ids[j] = ids[j], ids[i]
	}
}
