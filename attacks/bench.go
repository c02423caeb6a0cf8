package attacks

import (
	_ "embed"
	"encoding/json"
	"math/rand/v2"
	"sync"

	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// A bench is the judges of one family of models. They were fitted to embeddings
// of made-up graphs, as any attacker who knows the trainer could do, and have
// seen no real one. Fit them again after changing a feature:
//
//	go test ./attacks -run TestFitJudges -fit
type bench struct {
	rounds   [rounds]*classifier
	presence *classifier
}

// A storedBench holds the tensors of each round's judge, and then those for presence.
type storedBench [rounds + 1]map[string]matrix.Matrix

var (
	//go:embed judges/adding.json
	addingJudges []byte
	//go:embed judges/multiplying.json
	multiplyingJudges []byte

	addingBench      = sync.OnceValue(func() bench { return loadBench(addingJudges) })
	multiplyingBench = sync.OnceValue(func() bench { return loadBench(multiplyingJudges) })
)

func (g geometry) bench() bench {
	if g.multiplies {
		return multiplyingBench()
	}
	return addingBench()
}

func newJudge(features int) *classifier {
	return newClassifier([]int{features, 48, 16}, 0, rand.New(rand.NewPCG(4, 1)))
}

func loadBench(text []byte) bench {
	var stored storedBench
	if err := json.Unmarshal(text, &stored); err != nil {
		panic(err) // the text is part of the program
	}
	var judges [len(stored)]*classifier
	for i, tensors := range stored {
		judges[i] = newJudge(tensors["middle"].Cols)
		if err := learn.Import(judges[i].tensors(), tensors); err != nil {
			panic(err)
		}
	}
	return bench{[rounds]*classifier(judges[:rounds]), judges[rounds]}
}
