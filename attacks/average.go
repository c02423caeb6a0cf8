package attacks

import (
	"slices"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/learn"
	"github.com/fedpriv/fedpriv/matrix"
)

// Average combines several uploads of one silo, over one vocabulary, into one that leaks more.
//
// Uploads of the same rows are averaged, the cleaner ones with more weight: T
// fresh perturbations come down to σ/√T. Rows that were trained afresh share no
// coordinates, and no rotation aligns them, but linked entities are near in
// each. So they are set side by side, which averages every pair's likeness and
// makes the result wider.
func Average(uploads ...fed.Upload) (fed.Upload, error) {
	if len(uploads) == 0 {
		return fed.Upload{}, input.Errorf("there are no uploads to average")
	}
	first := uploads[0]
	var trainings [][]matrix.Matrix
	var g geometry
	for _, upload := range uploads {
		if upload.Model != first.Model || upload.Rows.Rows != first.Rows.Rows {
			return fed.Upload{}, input.Errorf("silo %q: an upload of %d rows of %s cannot be averaged with one of %d rows of %s; name runs of the same vocabulary and model",
				first.Silo, first.Rows.Rows, first.Model, upload.Rows.Rows, upload.Model)
		}
		rows, err := unitRows(upload)
		if err != nil {
			return fed.Upload{}, err
		}
		g = geometries[upload.Model]
		if i := slices.IndexFunc(trainings, func(copies []matrix.Matrix) bool { return sameTraining(copies[0], rows) }); i < 0 {
			trainings = append(trainings, []matrix.Matrix{rows})
		} else if !slices.ContainsFunc(trainings[i], func(other matrix.Matrix) bool { return slices.Equal(other.Data, rows.Data) }) {
			trainings[i] = append(trainings[i], rows)
		}
	}
	parts := make([]matrix.Matrix, len(trainings))
	for i, copies := range trainings {
		parts[i] = denoise(copies)
	}
	first.Rows = g.sideBySide(parts)
	return first, nil
}

// sameTraining reports whether two matrices agree row by row more than a random rotation would let them.
func sameTraining(a, b matrix.Matrix) bool {
	if a.Cols != b.Cols {
		return false
	}
	sample, moments := spread(a.Rows, 4096), matrix.New(a.Cols, a.Cols)
	a, b = a.Gather(sample), b.Gather(sample)
	kernel.MatMulTN(moments, a, b)
	root := learn.Sqrt(float32(a.Cols))
	return kernel.Dot(a.Data, b.Data) > min(5, root/2)*length(moments.Data)/root
}

// denoise returns the mixture of noisy copies that comes nearest to what they are
// copies of. A copy that is another with more noise on top gets next to no weight.
func denoise(copies []matrix.Matrix) matrix.Matrix {
	if len(copies) == 1 {
		return copies[0]
	}
	sample := spread(copies[0].Rows, 1<<15)
	samples, gram := make([]matrix.Matrix, len(copies)), matrix.New(len(copies), len(copies))
	for i, rows := range copies {
		samples[i] = rows.Gather(sample)
		for j, other := range samples[:i+1] {
			gram.Row(i)[j] = kernel.Dot(samples[i].Data, other.Data) / float32(len(sample))
			gram.Row(j)[i] = gram.Row(i)[j]
		}
	}
	out := matrix.New(copies[0].Rows, copies[0].Cols)
	for i, weight := range mix(gram, clarities(samples), 200) {
		kernel.Axpy(weight, copies[i].Data, out.Data)
	}
	normalize(out)
	return out
}

// clarities returns, up to a common factor, each copy's cosine with the rows
// that it is a copy of. Noise is spread evenly over all directions and rows are
// not, so it shows in how much of a copy lies along the rows' principal axes.
func clarities(copies []matrix.Matrix) []float32 {
	width := copies[0].Cols
	total := matrix.New(copies[0].Rows, width)
	for _, rows := range copies {
		kernel.Axpy(1, rows.Data, total.Data)
	}
	// The axes are found in one half of the rows and measured in the other, or they would flatter the noise.
	var halves [2][]int32
	for row := range int32(total.Rows) {
		halves[row%2] = append(halves[row%2], row)
	}
	axes, _ := learn.Principal(total.Gather(halves[0]), max(1, width/8))
	count, even := float32(len(halves[1]))+tiny, float32(axes.Rows)/float32(width)
	// Differences within the error of the measurement should count for little.
	doubt := 3 * even * learn.Sqrt(2/float32(axes.Rows)/count)
	out := make([]float32, len(copies))
	for i, rows := range copies {
		along := project(rows.Gather(halves[1]), axes).Data
		out[i] = learn.Sqrt(max(0, kernel.Dot(along, along)/count-even) + doubt)
	}
	return out
}

// sideBySide joins the parts' rows. Complex rows keep all their real parts first.
func (g geometry) sideBySide(parts []matrix.Matrix) matrix.Matrix {
	if len(parts) == 1 {
		return parts[0]
	}
	out := matrix.Matrix{Rows: parts[0].Rows}
	for _, part := range parts {
		out.Cols += part.Cols
	}
	out.Data = make([]float32, 0, out.Rows*out.Cols)
	for row := range out.Rows {
		for _, part := range parts {
			out.Data = append(out.Data, part.Row(row)[:g.coordinates(part.Cols)]...)
		}
		for _, part := range parts {
			out.Data = append(out.Data, part.Row(row)[g.coordinates(part.Cols):]...)
		}
	}
	normalize(out)
	return out
}
