package sums

import (
	"slices"

	"github.com/fedpriv/fedpriv/internal/parallel"
)

// regrow adds the arcs that the first suspects missed. If the topics that step
// to an entity all list something that the web cannot explain, the entity leads there.
func (w *web) regrow() {
	const (
		firm, sprout = 0.2, 0.05 // the weights of an arc that counts, and of a new one
		stake        = 3         // the most that one list can say for a new arc, and what it says against
		most         = 48
	)
	type visit struct {
		topic  int32
		weight float32
	}
	visits, wants, walker := make([][]visit, len(w.lists)), make([][]float32, len(w.lists)), w.newWalker(1)
	for _, topic := range w.topics {
		walker.forward(topic)
		for _, end := range walker.ends {
			wants[topic] = append(wants[topic], min(end.gain, stake))
		}
		for _, a := range w.from(topic) {
			if a.weight > firm {
				visits[a.to] = append(visits[a.to], visit{topic, min(1, a.weight)})
			}
		}
	}
	sprouts := make([][]suspect, len(w.lists))
	parallel.Chunks(len(sprouts), 1024, func(lo, hi int) {
		support := make([]float32, len(sprouts))
		var met []int32
		var wanted []suspect
		for x := int32(lo); x < int32(hi); x++ {
			met, wanted = met[:0], wanted[:0]
			var visited float32
			for _, v := range visits[x] {
				visited += v.weight
				for i, y := range w.lists[v.topic] {
					if support[y] == 0 {
						met = append(met, y)
					}
					support[y] += v.weight * (stake + wants[v.topic][i])
				}
			}
			for _, y := range met {
				if net := support[y] - stake*visited; net > 1 && y != x && !w.rulesOut(x, y) && w.find(x, y) < 0 {
					wanted = append(wanted, suspect{y, net})
				}
				support[y] = 0
			}
			sprouts[x] = slices.Clone(best(wanted, most))
		}
	})
	out := make([][]arc, len(w.lists))
	for x := range int32(len(out)) {
		out[x] = append(out[x], w.from(x)...)
		for _, s := range sprouts[x] {
			out[x] = append(out[x], arc{to: s.entity, weight: sprout})
			if !w.rulesOut(s.entity, x) {
				out[s.entity] = append(out[s.entity], arc{to: x, weight: sprout})
			}
		}
	}
	w.lay(out)
}
