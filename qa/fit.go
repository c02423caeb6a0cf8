package qa

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/learn"
)

// An Epoch is one pass over the training questions.
type Epoch struct {
	Loss float64 `json:"loss"`
	Dev  Metrics `json:"dev"`
}

// Fit trains a ranker and leaves it as it was after its best epoch on dev. It
// reports each epoch to after, which may end the training with an error.
// Questions whose topic or answers are unknown teach nothing and are skipped.
func Fit(ctx context.Context, ranker Ranker, config Config, train, dev []Example, random *rand.Rand, after func(epoch Epoch, last bool) error) error {
	train = slices.DeleteFunc(slices.Clone(train), func(e Example) bool { return e.Topic == Unknown || len(e.Answers) == 0 })
	if len(train) == 0 {
		return input.Errorf("no training question has both its topic and an answer in the graph; check that the questions and the graph spell names alike")
	}
	rate, best, stale := config.Rate, math.Inf(-1), 0
	for done, last := 1, false; !last; done++ {
		random.Shuffle(len(train), func(i, j int) { train[i], train[j] = train[j], train[i] })
		loss, err := learnFrom(ctx, ranker, config, train, float32(rate))
		if err != nil {
			return err
		}
		ranks, err := Evaluate(ctx, ranker, dev)
		if err != nil {
			return err
		}
		epoch := Epoch{loss, Summarize(ranks)}
		if epoch.Dev.MRR > best {
			best, stale = epoch.Dev.MRR, 0
			ranker.Keep()
		} else {
			rate, stale = rate*config.Decay, stale+1
		}
		last = done >= config.Epochs || stale >= config.Patience
		if err := after(epoch, last); err != nil {
			return err
		}
	}
	ranker.Restore()
	return nil
}

func learnFrom(ctx context.Context, ranker Ranker, config Config, train []Example, rate float32) (meanLoss float64, err error) {
	for batch := range slices.Chunk(train, config.Batch) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		loss, squaredLength := ranker.Gradient(batch)
		if total := float64(loss + squaredLength); math.IsNaN(total) || math.IsInf(total, 0) {
			return 0, input.Errorf("training diverged; lower qa-rate from %v", config.Rate)
		}
		ranker.Step(rate, min(1, float32(config.Clip)/(learn.Sqrt(squaredLength)+1e-6)))
		meanLoss += float64(loss) * float64(len(batch)) / float64(len(train))
	}
	return meanLoss, nil
}
