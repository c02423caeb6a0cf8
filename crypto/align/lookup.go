package align

import (
	"fmt"
	"slices"

	"github.com/fedpriv/fedpriv/crypto/rounds"
)

// Lookup returns the pseudonyms of the server's own names, whether or not any
// silo holds them. The silos see only blinded points, which visit them in turn,
// a round each. Every distinct name of a call counts against every silo's limit.
func Lookup(p Params, exchange rounds.Exchange, names []string) ([]string, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	return translate(names, batchNames, func(batch []string) ([]string, error) {
		away, points := blind(batch)
		for silo := range p.Silos {
			requests := make([][]byte, p.Silos)
			requests[silo] = append([]byte{lookupRequest}, points...)
			replies, err := ask(exchange, requests)
			if err != nil {
				return nil, fmt.Errorf("looking up names: %w", err)
			}
			if len(replies[silo]) != len(points) {
				return nil, fmt.Errorf("looking up names: silo %d returned %d bytes, not %d", silo, len(replies[silo]), len(points))
			}
			points = replies[silo]
		}
		return away.finish(scalarOne, points)
	})
}

// translate answers each query, asking about the distinct ones in batches. They
// are sorted, so their order and repeats stay with the server.
func translate(queries []string, batchSize int, answer func(batch []string) ([]string, error)) ([]string, error) {
	distinct := slices.Compact(slices.Sorted(slices.Values(queries)))
	var answers []string
	for batch := range slices.Chunk(distinct, batchSize) {
		more, err := answer(batch)
		if err != nil {
			return nil, err
		}
		answers = append(answers, more...)
	}
	results := make([]string, len(queries))
	for i, query := range queries {
		at, _ := slices.BinarySearch(distinct, query)
		results[i] = answers[at]
	}
	return results, nil
}

func (s *Silo) lookup(points []byte) ([]byte, error) {
	if err := s.spend("lookups", &s.spent.Lookups, s.limits.Lookups, len(points)/pointBytes); err != nil {
		return nil, err
	}
	return evaluate(s.key, points)
}
