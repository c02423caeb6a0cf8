package qa

// anchor is the paper's ranker: a candidate's score is the cosine of its joint
// row with MLP(question) + the topic's joint row.
type anchor struct{ *cosineHead }

func newAnchor(b blueprint) Ranker { return anchor{newCosineHead(b)} }

func (a anchor) Score(batch []Example) ([]Scores, error) {
	return a.cosines(a.forward(batch, false), batch)
}

func (a anchor) Gradient(batch []Example) (loss, squaredLength float32, err error) {
	cosines, err := a.cosines(a.forward(batch, true), batch)
	if err != nil {
		return 0, 0, err
	}
	share := 1 / float32(len(batch))
	pushes := make([]Push, len(batch))
	for i, scores := range cosines {
		if contest, excess := a.hinge(scores, batch[i].Answers); excess > 0 {
			loss += share * excess
			pushes[i] = a.push(i, scores, contest, share)
		}
	}
	gradient, squaredLength, err := a.scorer.Backward(pushes)
	if err != nil {
		return 0, 0, err
	}
	a.hidden.Backward(gradient)
	return loss, squaredLength + a.weights.SquaredGradient(), nil
}
