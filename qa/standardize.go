package qa

import (
	"math"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// A standardizer centres the encoder's vectors and gives them unit variance on
// average. Frozen encoders put every question in nearly the same direction, and
// a head learns far sooner from the part that differs.
type standardizer struct {
	mean, scale matrix.Matrix
}

const meanName = "question.mean"

// newStandardizer returns one that changes nothing.
func newStandardizer(width int) *standardizer {
	return &standardizer{matrix.New(1, width), matrix.Matrix{Rows: 1, Cols: 1, Data: []float32{1}}}
}

func (s *standardizer) width() int { return s.mean.Cols }

func (s *standardizer) fit(examples []Example) {
	const enough = 2000
	var rows [][]float32
	for i := 0; i < len(examples); i += len(examples)/enough + 1 {
		for token := range examples[i].Vectors.Rows {
			rows = append(rows, examples[i].Vectors.Row(token))
		}
	}
	for _, row := range rows {
		kernel.Axpy(1/float32(len(rows)), row, s.mean.Data)
	}
	centred, variance := make([]float32, s.width()), 0.0
	for _, row := range rows {
		variance += float64(kernel.Combine(centred, 1, row, -1, s.mean.Data)) / float64(len(rows)*s.width())
	}
	// The floor is for a training set with one wording, whose variance is rounding error.
	s.scale.Data[0] = float32(1 / math.Sqrt(max(variance, 1e-4)))
}

// stack sets out to the batch's standardised vectors, question after question.
func (s *standardizer) stack(out *matrix.Matrix, batch []Example) {
	rows := 0
	for _, example := range batch {
		rows += example.Vectors.Rows
	}
	out.Resize(rows, s.width())
	scale, next := s.scale.Data[0], 0
	for _, example := range batch {
		for token := range example.Vectors.Rows {
			kernel.Combine(out.Row(next), scale, example.Vectors.Row(token), -scale, s.mean.Data)
			next++
		}
	}
}

func (s *standardizer) export(tensors map[string]matrix.Matrix) {
	tensors[meanName], tensors["question.scale"] = s.mean, s.scale
}
