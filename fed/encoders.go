package fed

import (
	"context"
	"fmt"
	"sync"

	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
	"github.com/fedpriv/fedpriv/qa/encoder"
)

// Encoders lets the [Answerer]s of several runs share each model. The zero value is ready to use.
type Encoders struct {
	// Progress is told of downloads.
	Progress Progress

	mutex  sync.Mutex
	opened map[string]*sharedEncoder
}

// A sharedEncoder remembers its latest wordings. With the topic masked, most
// questions of a file repeat a few of them.
type sharedEncoder struct {
	model  encoder.Encoder
	mutex  sync.Mutex
	recent map[string]matrix.Matrix
}

const recentWordings = 256

func (e *Encoders) open(ctx context.Context, s Settings) (*sharedEncoder, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	key := fmt.Sprintln(s.Encoder, s.Precision, s.MaxTokens)
	if e.opened[key] == nil {
		model, err := s.openEncoder(ctx, e.Progress)
		if err != nil {
			return nil, err
		}
		if e.opened == nil {
			e.opened = map[string]*sharedEncoder{}
		}
		e.opened[key] = &sharedEncoder{model: model, recent: map[string]matrix.Matrix{}}
	}
	return e.opened[key], nil
}

// tokens returns a vector for each token of the question.
func (e *sharedEncoder) tokens(ctx context.Context, s Settings, q qa.Question) (matrix.Matrix, error) {
	wording := s.wording(q, e.model.Placeholder())
	e.mutex.Lock()
	vectors, seen := e.recent[wording]
	e.mutex.Unlock()
	if seen {
		return vectors, nil
	}
	encoded, err := e.model.Encode(ctx, []string{wording}, encoder.Tokens, nil)
	if err != nil {
		return vectors, err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if len(e.recent) == recentWordings {
		clear(e.recent)
	}
	e.recent[wording] = encoded[0]
	return encoded[0], nil
}
