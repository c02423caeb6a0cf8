package qa

import (
	"fmt"
	"math"
	"slices"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// relChain is the paper's adaptation of RelChain. A small head for each hop
// predicts a vector r, and a gate g mixes two cosines:
//
//	g·cos(q, e) + (1 − g)·cos(q + r₁ + r₂, e)
//
// The heads add to the hidden layer, so they share the last layer with q.
type relChain struct {
	*cosineHead
	hops []*learn.MLP
	gate *learn.Linear
	both matrix.Matrix // the hidden layer for q, above that for the chain
}

func newRelChain(b blueprint) Ranker {
	const hopWidth = 128
	r := &relChain{cosineHead: newCosineHead(b)}
	for hop := range b.Hops {
		widths := []int{b.inputs.width(), hopWidth, b.Hidden2}
		r.hops = append(r.hops, r.weights.MLP(fmt.Sprint("hop.", hop), widths, b.Dropout, b.random))
	}
	r.gate = r.weights.Linear("gate", b.inputs.width(), 1, b.random)
	return r
}

func (r *relChain) Score(batch []Example) ([]Scores, error) {
	mixed, _, _, err := r.mix(batch, false)
	return mixed, err
}

// mix returns the scores, their two parts (all of the direct cosines, then all
// of the chained), and each question's gate.
func (r *relChain) mix(batch []Example, training bool) (mixed, parts []Scores, gates matrix.Matrix, err error) {
	n, hidden := len(batch), r.forward(batch, training)
	r.both.Resize(2*n, hidden.Cols)
	copy(r.both.Data, hidden.Data)
	chained := r.both.Slice(n, 2*n).Data
	copy(chained, hidden.Data)
	for _, hop := range r.hops {
		kernel.Axpy(1, hop.Forward(r.vectors, training).Data, chained)
	}
	if parts, err = r.cosines(r.both, slices.Concat(batch, batch)); err != nil {
		return nil, nil, gates, err
	}
	gates = r.gate.Forward(r.vectors)
	for i, logit := range gates.Data {
		gate := float32(1 / (1 + math.Exp(-float64(logit))))
		gates.Data[i] = gate
		values := make([]float32, len(parts[i].Values))
		kernel.Combine(values, gate, parts[i].Values, 1-gate, parts[n+i].Values)
		mixed = append(mixed, Scores{parts[i].Candidates, values})
	}
	return mixed, parts, gates, nil
}

func (r *relChain) Gradient(batch []Example) (loss, squaredLength float32, err error) {
	n, share := len(batch), 1/float32(len(batch))
	mixed, parts, gates, err := r.mix(batch, true)
	if err != nil {
		return 0, 0, err
	}
	pushes, gateGradient := make([]Push, 2*n), matrix.New(n, 1)
	for i, gate := range gates.Data {
		c, excess := r.hinge(mixed[i], batch[i].Answers)
		if excess == 0 {
			continue
		}
		direct, chained := parts[i], parts[n+i]
		loss += share * excess
		pushes[i], pushes[n+i] = r.push(i, direct, c, share*gate), r.push(n+i, chained, c, share*(1-gate))
		gap := direct.Values[c.wrong] - direct.Values[c.gold] - chained.Values[c.wrong] + chained.Values[c.gold]
		gateGradient.Data[i] = share * gap * gate * (1 - gate)
	}
	both, squaredLength, err := r.scorer.Backward(pushes)
	if err != nil {
		return 0, 0, err
	}
	direct, chained := both.Slice(0, n), both.Slice(n, 2*n)
	for _, hop := range r.hops {
		hop.Backward(chained.Clone())
	}
	kernel.Axpy(1, chained.Data, direct.Data)
	r.hidden.Backward(direct)
	r.gate.Backward(gateGradient)
	return loss, squaredLength + r.weights.SquaredGradient(), nil
}
