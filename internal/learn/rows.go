package learn

import (
	"math"
	"math/rand/v2"

	"golang.org/x/sys/cpu"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// UnitRows trains a table of unit-length rows by Adagrad with one accumulator a
// row, so that a step costs only the rows that it touches. Goroutines may step
// different rows at once.
type UnitRows struct {
	matrix.Matrix
	rate float32
	// Each accumulator has a cache line to itself. Packed, they would bounce
	// between the cores that step neighbouring rows.
	squares [][16]float32
}

// NewUnitRows trains rows in place. A row's first step has length rate.
func NewUnitRows(rows matrix.Matrix, rate float64) *UnitRows {
	return &UnitRows{rows, float32(rate), make([][16]float32, rows.Rows)}
}

// Prefetch asks for what Descend will need for a row.
func (u *UnitRows) Prefetch(row int32) {
	kernel.Prefetch(u.squares[row][:1])
	kernel.Prefetch(u.Row(int(row)))
}

// Descend moves a row against its gradient and back to unit length.
func (u *UnitRows) Descend(row int32, gradient []float32) {
	sum := &u.squares[row][0]
	*sum += kernel.Dot(gradient, gradient)
	if *sum == 0 {
		return
	}
	values := u.Row(int(row))
	if square := kernel.Combine(values, 1, values, -u.rate/Sqrt(*sum), gradient); square > 0 {
		kernel.Scale(1/Sqrt(square), values)
	}
}

// Uniform fills values from the uniform distribution on (−bound, bound).
func Uniform(values []float32, bound float32, random *rand.Rand) {
	for i := range values {
		values[i] = bound * (2*random.Float32() - 1)
	}
}

// Fork returns a fast generator seeded from another. It is for the randomness
// of training, which protects nothing, and never for noise.
func Fork(random *rand.Rand) *rand.Rand {
	// Generators that share a cache line slow down each other's cores.
	padded := new(struct {
		rand.PCG
		_ cpu.CacheLinePad
	})
	padded.Seed(random.Uint64(), random.Uint64())
	return rand.New(&padded.PCG)
}

// Sqrt is [math.Sqrt] in single precision.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
